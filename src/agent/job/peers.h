/* Whom a job talks to. */
#pragma once

#include "agent/job/tree.h"

/* Whether a member of the last scan has a socket connected to a program that the agent did not
 * start. Name servers and local datagrams, such as the system log's, do not count. */
bool peers_include_outsider(const struct tree *job);
