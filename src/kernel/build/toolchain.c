#include "kernel/build/toolchain.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/packages.h"
#include "base/text.h"
#include "kernel/build/tool.h"

static const struct need {
    const char *file; /* a program, or a header */
    const char *package;
    const char *option; /* that needs it; NULL if every build does */
} needs[] = {
    {"git", "git"},
    {"make", "make"},
    {"flex", "flex"},
    {"bison", "bison"},
    {"bc", "bc"},
    {"gelf.h", "libelf-dev", "CONFIG_OBJTOOL"},
    {"gelf.h", "libelf-dev", "CONFIG_STACK_VALIDATION"},
    {"openssl/x509.h", "libssl-dev", "CONFIG_SYSTEM_TRUSTED_KEYRING"},
    {"openssl", "openssl", "CONFIG_MODULE_SIG"},
    {"perl", "perl", "CONFIG_OID_REGISTRY"},
    {"pahole", "pahole", "CONFIG_DEBUG_INFO_BTF"},
    {"cpio", "cpio", "CONFIG_IKHEADERS"},
    {"gzip", "gzip", "CONFIG_KERNEL_GZIP"},
    {"xz", "xz-utils", "CONFIG_KERNEL_XZ"},
    {"zstd", "zstd", "CONFIG_KERNEL_ZSTD"},
    {"lz4", "lz4", "CONFIG_KERNEL_LZ4"},
};

static const struct part {
    const char *gnu, *gnu_package, *llvm, *llvm_package;
} parts[] = {[TOOLCHAIN_COMPILER] = {"gcc", "gcc", "clang", "clang"},
             [TOOLCHAIN_LINKER] = {"ld", "binutils", "ld.lld", "lld"},
             [TOOLCHAIN_ARCHIVER] = {"ar", "binutils", "llvm-ar", "llvm"}};

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

char *toolchain_program(enum toolchain_part part)
{
    const char *llvm = variable("LLVM");

    if (!*llvm)
        return text_format("%s%s", variable("CROSS_COMPILE"), parts[part].gnu);
    return text_format("%s%s%s", text_ends(llvm, "/") ? llvm : "", parts[part].llvm,
                       *llvm == '-' ? llvm : "");
}

static bool is_there(const char *file)
{
    SCOPED(tool_release) struct tool compiler = {0};
    SCOPED(mem_free) char *program = program_find(file, getenv("PATH"));
    SCOPED(mem_free)
    char *for_host = *variable("LLVM") ? toolchain_program(TOOLCHAIN_COMPILER) : text_copy("gcc");
    struct error absent;

    if (!text_ends(file, ".h"))
        return program != NULL;
    strlist_add_all(&compiler.words, for_host, "-fsyntax-only", "-include", file, "-x", "c",
                    "/dev/null", NULL);
    return tool_run(&compiler, ERROR_FAILED, &absent);
}

static void add_if_missing(struct strlist *missing, const struct need *need)
{
    SCOPED(buf_release) struct buf system = {0};
    struct error absent;

    if (is_there(need->file))
        return;
    (void)file_read(OS_RELEASE_PATH, 1 << 16, &system, &absent);
    SCOPED(mem_free) char *package = packages_named(buf_str(&system), need->package);
    SCOPED(mem_free) char *line = text_format("%s: install the package %s", need->file, package);

    strlist_intern(missing, line);
}

bool toolchain_check(const struct strmap *config, struct error *err)
{
    SCOPED(strlist_release) struct strlist missing = {0};

    for (enum toolchain_part part = 0; !config && part < COUNT_OF(parts); part++) {
        SCOPED(mem_free) char *program = toolchain_program(part);
        const char *package =
            *variable("LLVM") ? parts[part].llvm_package : parts[part].gnu_package;

        add_if_missing(&missing, &(struct need){program, package});
    }
    for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++) {
        if (config ? need->option && strmap_get(config, need->option) : !need->option)
            add_if_missing(&missing, need);
    }
    if (missing.count == 0)
        return true;
    error_record(err, ERROR_FAILED, "building a kernel needs what this machine lacks");
    for (size_t i = 0; i < missing.count; i++)
        error_add_line(err, "%s", missing.items[i]);
    return false;
}

bool toolchain_describe(struct buf *out, struct error *err)
{
    static const char *const variables[] = {"ARCH",     "CROSS_COMPILE", "LLVM",
                                            "LLVM_IAS", "KCFLAGS",       "KCPPFLAGS",
                                            "KAFLAGS",  "KRUSTFLAGS",    "CLANG_AUTOFDO_PROFILE"};

    for (size_t i = 0; i < COUNT_OF(variables); i++)
        buf_printf(out, "%s=%s\n", variables[i], variable(variables[i]));
    for (enum toolchain_part part = 0; part <= TOOLCHAIN_LINKER; part++) {
        SCOPED(tool_release) struct tool tool = {0};
        SCOPED(mem_free) char *program = toolchain_program(part);

        strlist_add_all(&tool.words, program, "--version", NULL);
        if (!tool_run(&tool, ERROR_FAILED, err))
            return error_wrap(err, "cannot run %s", program);
        buf_printf(out, "%s\n", buf_str(&tool.said));
    }
    return true;
}
