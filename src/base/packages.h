/* Advice on what to install, in the package names of the system that lacks it. */
#pragma once

#define OS_RELEASE_PATH "/etc/os-release"

/* `os_release` is the text of that file, and `debian` has Debian 12's names with spaces between.
 * Each result is new. A system of neither family gets Debian's names, and is told so. */

/* "sysbench (with EPEL enabled)" */
char *packages_named(const char *os_release, const char *debian);
/* "dnf install sysbench (with EPEL enabled)" */
char *packages_command(const char *os_release, const char *debian);
