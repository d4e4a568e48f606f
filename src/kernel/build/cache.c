#include "kernel/build/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"

static char *cache_root(void)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    SCOPED(mem_free)
    char *root = chosen && *chosen ? text_format("%s/ktoll", chosen)
                                   : text_format("%s/.cache/ktoll", home && *home ? home : ".");

    return path_absolute(root);
}

char *cache_file(const char *key, const char *name)
{
    SCOPED(mem_free) char *root = cache_root();

    return text_format("%s/built/%s/%s", root, key, name);
}

char *cache_image(const char *key, uint32_t layout)
{
    SCOPED(mem_free) char *name = text_format("image-%" PRIu32, layout);

    return cache_file(key, name);
}

char *cache_key(const char *recipe)
{
    return text_format("%016" PRIx64, hash_bytes(recipe, strlen(recipe)));
}

char *cache_workspace(const char *source)
{
    SCOPED(mem_free) char *root = cache_root();
    SCOPED(mem_free) char *key = cache_key(source);

    return text_format("%s/work/%s", root, key);
}
