#include "target/boot/stage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "kernel/image.h"
#include "target/boot/upload.h"

/* Takes the folder itself, the one above it, or an INSTALL_MOD_PATH. New, or NULL. */
static char *find_modules(const char *given, const char *release)
{
    SCOPED(strlist_release) struct strlist places = {0};

    strlist_addf(&places, "%s/lib/modules/%s", given, release);
    strlist_addf(&places, "%s/%s", given, release);
    strlist_add(&places, given);
    for (size_t i = 0; i < places.count; i++) {
        SCOPED(mem_free) char *order = text_format("%s/modules.order", places.items[i]);
        SCOPED(mem_free) char *makefile = text_format("%s/Makefile", places.items[i]);

        if (access(order, R_OK) == 0 && access(makefile, F_OK) != 0)
            return text_copy(places.items[i]);
    }
    return NULL;
}

static bool is_file_kernel(const struct boot_request *boot)
{
    return boot->kernel && !kernel_installed_release(boot->kernel);
}

bool stage_check_request(const struct boot_request *boot, struct error *err)
{
    SCOPED(kernel_image_release) struct kernel_image image = {0};
    SCOPED(buf_release) struct buf first_byte = {0};

    if ((is_file_kernel(boot) && !kernel_image_read(boot->kernel, &image, err)) ||
        (boot->initrd && !file_read(boot->initrd, 1, &first_byte, err))) {
        err->kind = ERROR_USAGE;
        return false;
    }
    if (!boot->modules)
        return true;
    if (!image.release)
        return error_set(err, ERROR_USAGE,
                         "--modules needs a --kernel FILE that names its release, such as a "
                         "bzImage or an Image");
    SCOPED(mem_free) char *modules = find_modules(boot->modules, image.release);
    return modules || error_set(err, ERROR_USAGE,
                                "'%s' holds no installed modules of %s: give --modules the DIR of "
                                "'make modules_install INSTALL_MOD_PATH=DIR'",
                                boot->modules, image.release);
}

bool stage_installed(const struct boot_host *machine, const char *release, struct staged *out,
                     struct error *err)
{
    /* Arch names its files after the package, not the release; kernel-install uses
     * a folder for each machine and release. */
    static const char script[] =
        "first() { for f; do if [ -f \"$f\" ]; then echo \"$f\"; break; fi; done; }\n"
        "base=$1\n"
        "[ ! -f \"/lib/modules/$1/pkgbase\" ] || read -r base <\"/lib/modules/$1/pkgbase\"\n"
        "printf 'kernel: '; first \"/boot/vmlinuz-$base\" \"/boot/Image-$1\" \\\n"
        "    \"/boot/vmlinux-$1\" \"/lib/modules/$1/vmlinuz\" \\\n"
        "    /boot/*/\"$1\"/linux /efi/*/\"$1\"/linux /boot/efi/*/\"$1\"/linux\n"
        "printf '\\ninitrd: '; first \"/boot/initrd.img-$1\" \"/boot/initramfs-$base.img\" \\\n"
        "    \"/boot/initrd-$1\" /boot/*/\"$1\"/initrd /efi/*/\"$1\"/initrd \\\n"
        "    /boot/efi/*/\"$1\"/initrd\n";
    SCOPED(mem_free) char *found = NULL;

    if (!boot_host_script(machine, script, &found, err, release, NULL))
        return false;
    staged_release(out);
    out->release = text_copy(release);
    out->kernel = text_field(found, "kernel");
    out->initrd = text_field(found, "initrd");
    if (out->kernel && out->initrd)
        return true;
    staged_release(out);
    return error_set(err, ERROR_FAILED, "cannot look for the kernel %s: %s", release, found);
}

static bool require_kernel(const struct boot_host *machine, const struct staged *staged,
                           struct error *err)
{
    SCOPED(mem_free) char *others = NULL;

    if (*staged->kernel)
        return true;
    return boot_host_script(machine, "cd /boot; ls | sed -n 's/^vmlinu[xz]-/  installed:/p'",
                            &others, err, NULL) &&
           error_set(err, ERROR_STATE,
                     "the kernel %s is not in its /boot; give --kernel a file%s%s", staged->release,
                     *others ? ", or one of:\n  " : "", others);
}

bool stage_install_modules(const struct boot_host *machine, const struct staged *staged,
                           struct error *err)
{
    /* The folder never has its name without the mark, which is filled in last: so a copy that was
     * cut short is known as ours, and as unfinished. */
    static const char script[] =
        "tree=/lib/modules/$1 mark=/lib/modules/$1/.$name\n"
        "[ ! -e \"$tree\" ] || [ -e \"$mark\" ] ||\n"
        "    die \"it has a $tree of its own: build with another CONFIG_LOCALVERSION\"\n"
        "[ \"$(cat \"$mark\" 2>/dev/null)\" != \"$2\" ] || exit 0\n"
        "if [ ! -e \"$tree\" ]; then\n"
        "    mkdir -p /lib/modules/.$name; : >/lib/modules/.$name/.$name\n"
        "    sync; mv /lib/modules/.$name \"$tree\"\n"
        "fi\n"
        ": >\"$mark\"; sync; rm -rf \"$tree\"/*\n"
        "cat \"$2\"-* | tar -x -z -m -f - -C \"$tree\"\n"
        "depmod \"$1\"\n"
        "sync\n"
        "echo \"$2\" >\"$mark\"\n";

    return !staged->modules ||
           boot_host_script(machine, script, NULL, err, staged->release, staged->modules, NULL) ||
           error_wrap(err, "cannot put the modules in place");
}

const char stage_removal[] =
    "rm -rf /lib/modules/.$name /boot/.$name\n"
    "for mark in /lib/modules/*/.$name; do\n"
    "    [ -e \"$mark\" ] || continue\n"
    "    mv \"${mark%/*}\" /lib/modules/.$name; rm -rf /lib/modules/.$name\n"
    "done\n"
    "grep -lsx \"# $name\" /boot/config-* | while read -r file; do rm \"$file\"; done\n"
    "sync\n";

bool stage_begin(const struct boot_host *machine, struct error *err)
{
    static const char script[] = "[ -e staged ] || rm -f file-* modules-*\n"
                                 "rm -f staged; sync\n";

    return boot_host_script(machine, script, NULL, err, NULL);
}

bool stage_end(const struct boot_host *machine, struct error *err)
{
    return boot_host_script(machine, "sync; : >staged", NULL, err, NULL);
}

/* mkinitramfs insists on a configuration in /boot, to choose a compression. The stand-in must be
 * gone before a boot, where it would pass for evidence. */
static bool make_initrd(const struct boot_host *machine, struct staged *staged, struct error *err)
{
    static const char script[] =
        "[ ! -e \"$2\" ] || exit 0\n"
        "if have mkinitramfs; then\n"
        "    config=/boot/config-$1\n"
        "    printf '# %s\\nCONFIG_RD_GZIP=y\\n' $name >config\n"
        "    [ -e \"$config\" ] || put config \"$config\"\n"
        "    trap '! grep -qx \"# $name\" \"$config\" || rm \"$config\"' EXIT\n"
        "    mkinitramfs -o \"$2.new\" \"$1\"\n"
        "elif have dracut; then dracut --force \"$2.new\" \"$1\"\n"
        "elif have mkinitcpio; then mkinitcpio -k \"$1\" -g \"$2.new\"\n"
        "else die 'it has no mkinitramfs, dracut or mkinitcpio: give --initrd'; fi\n"
        "mv \"$2.new\" \"$2\"\n";

    free(staged->initrd);
    staged->initrd = text_format("%s/%s.initrd", machine->folder, staged->modules);
    return boot_host_script(machine, script, NULL, err, staged->release, staged->initrd, NULL) ||
           error_wrap(err, "cannot make an initramfs");
}

static bool stage_modules(const struct boot_host *machine, const struct boot_request *boot,
                          struct staged *out, struct error *err)
{
    SCOPED(mem_free) char *folder = find_modules(boot->modules, out->release);

    if (!folder)
        return error_set(err, ERROR_FAILED, "the modules in '%s' have gone", boot->modules);
    out->modules = text_format("modules-%016" PRIx64, hash_bytes(folder, strlen(folder)));
    return upload_tree(machine, folder, out->modules, err) &&
           stage_install_modules(machine, out, err) &&
           (boot->initrd || make_initrd(machine, out, err));
}

/* Without modules, the initrd is that of its release, or else the usual one: that still finds a
 * root=UUID= for a kernel whose drivers are built in. */
static bool stage_file(const struct boot_host *machine, const struct boot_request *boot,
                       const struct staged *usual, struct staged *out, struct error *err)
{
    SCOPED(kernel_image_release) struct kernel_image image = {0};

    if (!kernel_image_read(boot->kernel, &image, err) ||
        (image.release && !stage_installed(machine, image.release, out, err)) ||
        !upload_file(machine, boot->kernel, &out->kernel, err))
        return false;
    out->build = text_copy(image.build);
    if (!out->initrd || !*out->initrd)
        text_assign(&out->initrd, usual->initrd);
    return !boot->modules || stage_modules(machine, boot, out, err);
}

bool stage_variant(const struct boot_host *machine, const struct boot_request *boot,
                   const struct staged *usual, struct staged *out, struct error *err)
{
    bool ok = true;

    if (is_file_kernel(boot))
        ok = stage_file(machine, boot, usual, out, err);
    else if (boot->kernel)
        ok = stage_installed(machine, kernel_installed_release(boot->kernel), out, err);
    else
        *out = (struct staged){.kernel = text_copy(usual->kernel),
                               .initrd = text_copy(usual->initrd),
                               .release = text_copy(usual->release)};
    if (ok && require_kernel(machine, out, err) &&
        (!boot->initrd || upload_file(machine, boot->initrd, &out->initrd, err)))
        return true;
    staged_release(out);
    return error_wrap(err, "cannot prepare the files of '%s'", boot->variant);
}

void staged_release(struct staged *staged)
{
    text_assign(&staged->kernel, NULL);
    text_assign(&staged->initrd, NULL);
    text_assign(&staged->release, NULL);
    text_assign(&staged->build, NULL);
    text_assign(&staged->modules, NULL);
}
