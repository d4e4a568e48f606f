/* Where built kernels are kept: $XDG_CACHE_HOME/ktoll. Every path is new. A file that is there is
 * complete, and never changes. */
#pragma once

#include <stdint.h>

#define CACHE_CONFIG "config"
#define CACHE_CODE "code"       /* see struct built_kernel */
#define CACHE_MODULES "modules" /* as INSTALL_MOD_PATH; missing for a kernel without any */

char *cache_file(const char *key, const char *name);
/* Layout 0 is the linker's own. */
char *cache_image(const char *key, uint32_t layout);
/* For the copy of a source tree, and its objects. */
char *cache_workspace(const char *source);
/* The key for a text that says all that decides a kernel. */
char *cache_key(const char *recipe);
