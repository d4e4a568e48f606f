/* How the controller has the agent count what a job does:
 *
 *     ktoll-agent count REPORT [OPTION...] -- COMMAND...
 *
 * runs COMMAND, ends as it did, and writes one line to the file REPORT for each thing counted:
 * "NAME: COUNT ENABLED RUNNING", where the last two are perf's times (equal, if the counter was
 * never multiplexed), or "NAME: -ERRNO". */
#pragma once

/* Takes NAME:TYPE:CONFIG:SIDE, with perf_event_attr's numbers and one of these sides. */
#define COUNT_EVENT_OPTION "--event"
#define COUNT_USER_SIDE "user"
#define COUNT_KERNEL_SIDE "kernel"
#define COUNT_BOTH_SIDES "both"

/* Takes a time: a command that is slowed by tracing for longer than that is let go, with ETIME. */
#define COUNT_SYSCALLS_OPTION "--syscalls"
#define COUNT_SYSCALLS_NAME "syscalls"

/* Takes a process id: its descendants are counted while COMMAND runs, and COMMAND is not. */
#define COUNT_BENEATH_OPTION "--beneath"

/* Takes a process id: its own system calls are counted meanwhile, if that needs no ptrace. */
#define COUNT_LIVE_OPTION "--live"

/* Each takes a number, for COMMAND to run as; the counting stays with root. */
#define COUNT_UID_OPTION "--uid"
#define COUNT_GID_OPTION "--gid"

/* Takes a program of protocol/filter.h, which COMMAND alone runs under. */
#define COUNT_FILTER_OPTION "--filter"

/* Takes the clock's name. Adds a count of the times that samples were lost, and then a line
 * "@ADDRESS: NANOSECONDS" for each address, in hex; 0 stands for all user code. */
#define COUNT_SAMPLE_OPTION "--sample"
#define COUNT_SAMPLE_CLOCK "cpu-clock"
#define COUNT_LOST_NAME "lost"
#define COUNT_SAMPLE_MARK "@"
