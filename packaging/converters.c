/* Part of the tarball's static ktoll alone. Even a static glibc loads iconv's converters as shared
 * objects, and only its own release's will do. The tarball carries those, and this selects them. */
#include <dlfcn.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"
#include "target/target.h"

#define PATH_VARIABLE "GCONV_PATH"

/* Once it is loaded, a converter that needs it does not look for the system's. */
static bool load(const char *folder, const char *name)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", folder, name);

    return dlopen(path, RTLD_LAZY) != NULL;
}

/* glibc reads the variable once, so measured programs need not inherit it. */
__attribute__((constructor)) static void use_own_converters(void)
{
    SCOPED(mem_free) char *folder = target_helper_file("glibc");
    SCOPED(mem_free) char *former = text_copy(getenv(PATH_VARIABLE));

    if (!folder || !load(folder, "ld.so") || !load(folder, "libc.so.6"))
        return;
    setenv(PATH_VARIABLE, folder, 1);
    iconv_t first = iconv_open("UTF-8", "ASCII");
    if ((intptr_t)first != -1)
        iconv_close(first);
    if (former)
        setenv(PATH_VARIABLE, former, 1);
    else
        unsetenv(PATH_VARIABLE);
}
