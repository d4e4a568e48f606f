/* Each reader adds what it recognises among a paste's lines, and passes over the rest. */
#pragma once

#include "mitigation/snapshot/snapshot.h"

bool paste_add_files(const struct strlist *lines, struct snapshot *out, struct error *err);
bool paste_add_lscpu(const struct strlist *lines, struct snapshot *out, struct error *err);

/* If the line is the Phoronix Test Suite's, adds its files to `out` as grep would show them. */
bool paste_rewrite_phoronix(const char *line, struct strlist *out);

/* Fails if the paste has already said something else about that file. */
bool paste_set(struct snapshot *out, const char *path, const char *text, struct error *err);
/* Whether the text reads like that of a vulnerability file. */
bool paste_is_status(const char *text);
