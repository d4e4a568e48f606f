/* Look-ups in a snapshot. Whatever is `const char *` is borrowed from it, and NULL if missing. */
#pragma once

#include "mitigation/catalogue.h"
#include "mitigation/snapshot/snapshot.h"

#define VULNERABILITY_DIR "/sys/devices/system/cpu/vulnerabilities"
#define PATH_CMDLINE "/proc/cmdline"
#define PATH_CPUINFO "/proc/cpuinfo" /* its first block */
#define PATH_VERSION "/proc/version"
#define PATH_SMT_ACTIVE "/sys/devices/system/cpu/smt/active"
#define PATH_SMT_CONTROL "/sys/devices/system/cpu/smt/control"
#define PATH_GOVERNOR "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"
#define PATH_BOOST "/sys/devices/system/cpu/cpufreq/boost"
#define PATH_NO_TURBO "/sys/devices/system/cpu/intel_pstate/no_turbo"
#define PATH_SHUFFLE "/sys/module/page_alloc/parameters/shuffle"
#define PATH_SLAB_CACHE "/sys/kernel/slab/kmalloc-64"
#define PATH_DMI "/sys/class/dmi/id"
#define PATH_PREEMPT "/sys/kernel/debug/sched/preempt"
#define PATH_HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"
#define PATH_RESERVED_PAGES "/proc/sys/vm/nr_hugepages"
#define PATH_CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define PATH_RETPOLINE_KNOB "/sys/kernel/debug/x86/retp_enabled"

/* Keys of what is no file, or is a digest of large ones. */
#define KEY_ARCH "@arch"
#define KEY_RELEASE "@release"
#define KEY_TASK "@task"
#define KEY_LOG "@log"
#define KEY_BUILD_ID "@build-id"
#define KEY_CONFIG "@config"
#define KEY_CONFIG_SOURCE "@config-source"
#define KEY_CONFIG_VERSION "@config-version" /* in the heading of a file that the user gave */
#define KEY_TOPOLOGY "@topology"             /* "cpus: N", "cores: N" and "sockets: N" lines */
#define KEY_KERNEL_TEXT "@kernel-text"       /* "default" or "moved"; the address is a secret */
#define KEY_SLAB "@slab"                     /* "merged: N" and "random: N" lines */
#define KEY_IOMMU "@iommu"                   /* the first group's type, or "none" */
#define KEY_STATIC_KEYS "@static-keys"       /* "name: 0" and "name: 1" lines */
#define KEY_STORAGE "@storage"
#define KEY_HYPERVISOR "@hypervisor"
#define KEY_KVM "@kvm" /* "loaded" or "absent" */

#define LOG_VECTORS "Enabled attack vectors"

const char *evidence_file(const struct snapshot *snapshot, const char *path);
const char *evidence_vulnerability(const struct snapshot *snapshot, const char *name);
/* Why a file is not there: "it is missing", "Permission denied". Never NULL. */
const char *evidence_why_not(const struct snapshot *snapshot, const char *path);
/* A number from a "name: N" line of a file; -1 if there is none. */
long evidence_number(const struct snapshot *snapshot, const char *path, const char *name);

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

enum answer evidence_cpu_flag(const struct snapshot *snapshot, const char *flag);
enum arch evidence_arch(const struct snapshot *snapshot);
/* Whether the kernel's release is at least that. Backports make this a last resort. */
enum answer evidence_release_from(const struct snapshot *snapshot, long major, long minor);
/* Likewise, of a release that may be NULL. */
enum answer release_from(const char *release, long major, long minor);
/* Whether `kernel`, an image or "installed:RELEASE", is the one that runs. */
enum answer evidence_runs_kernel(const struct snapshot *snapshot, const char *kernel);
/* No KVM module is loaded, so no guest can be running. */
bool evidence_lacks_kvm(const struct snapshot *snapshot);
bool evidence_cpu_is_intel(const struct snapshot *snapshot);

/* The last line of the kernel log that holds `part`; new, or NULL. */
char *evidence_log_line(const struct snapshot *snapshot, const char *part);
/* The log reaches back to the boot, so a line that it lacks was never written. */
bool evidence_log_is_whole(const struct snapshot *snapshot);

/* As cmdline_value, for the running kernel. */
char *evidence_parameter(const struct snapshot *snapshot, const char *name);
bool evidence_has_parameter(const struct snapshot *snapshot, const char *word);
/* The kernel's log says that it did not know the word. Some that it does act on are listed there
 * too, since early code reads them on its own. */
bool evidence_calls_unknown(const struct snapshot *snapshot, const char *word);

/* The path of the row's knob, if this kernel has one. */
const char *evidence_knob_path(const struct snapshot *snapshot, const struct mitigation *row);

/* `word` stands in `text` between white space. */
bool words_contain(const char *text, const char *word);
