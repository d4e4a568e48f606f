/* A machine in words, from a snapshot. */
#pragma once

#include "mitigation/snapshot/snapshot.h"
#include "model/notes.h"

/* Labels, in the order in which they come. */
#define MACHINE_CPU "CPU"
#define MACHINE_TOPOLOGY "Topology" /* "2 sockets, 48 cores, 96 CPUs" */
#define MACHINE_SMT "SMT"
#define MACHINE_MICROCODE "Microcode"
#define MACHINE_BOARD "Board"
#define MACHINE_MEMORY "Memory"
#define MACHINE_STORAGE "Storage"
#define MACHINE_DISTRIBUTION "Distribution"
#define MACHINE_KERNEL "Kernel"             /* release and architecture */
#define MACHINE_ARCHITECTURE "Architecture" /* only where the release is not known */
#define MACHINE_BUILD_ID "Build id"
#define MACHINE_COMMAND_LINE "Command line"
#define MACHINE_HYPERVISOR "Hypervisor"
#define MACHINE_PREEMPTION "Preemption"
#define MACHINE_TICK_RATE "Tick rate"
#define MACHINE_HUGE_PAGES "Huge pages"
#define MACHINE_CLOCK_SOURCE "Clock source"

#define NOISE_GOVERNOR "Governor"
#define NOISE_BOOST "Boost"
#define NOISE_LOAD "Load"
#define NOISE_STEAL "Steal time"

/* Each adds label -> value, leaving out what the snapshot does not tell. The values are the
 * machine's own text: pass them through text_printable. */
void machine_describe(const struct snapshot *snapshot, struct strmap *lines);
/* `warnings` (or NULL) gets a note, with a code that starts "noise-", for each that will hurt. */
void machine_noise(const struct snapshot *snapshot, struct strmap *lines, struct notes *warnings);
