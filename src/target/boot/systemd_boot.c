/* A Boot Loader Specification entry of our own, chosen once through LoaderEntryOneShot. */
#include "target/boot/boot_host.h"

/* Entries and their files must be on a partition that the loader reads. */
#define FIND_PARTITION "partition=$(bootctl --print-boot-path)\n"

/* The firmware would refuse a kernel whose signature it does not trust, and then stay in its own
 * menu. The one-shot variable may hold a pattern from version 252 on. */
static const char check_script[] =
    "loader=$(efi_variable LoaderInfo)\n"
    "case $loader in 'systemd-boot '*) ;; *)\n"
    "    die 'it was not started by systemd-boot: use --boot kexec or --boot grub'\n"
    "esac\n"
    "version=${loader#* }; version=${version#v}\n"
    "[ \"${version%%[!0-9]*}\" -ge 252 ] || die \"$loader is older than 252: use --boot kexec\"\n"
    "have bootctl || die 'bootctl is not installed there: use --boot kexec'\n"
    "! has_secure_boot ||\n"
    "    die 'Secure Boot is on, and the firmware would stay in its menu if it refused the' \\\n"
    "        'kernel: use --boot kexec with a signed kernel, or turn Secure Boot "
    "off'\n" FIND_PARTITION "next=$(efi_variable LoaderEntryOneShot)\n"
    "case $next in '' | \"$name\"*) ;; *)\n"
    "    die \"systemd-boot is already set to boot '$next' once: boot it, or clear it with\" \\\n"
    "        \"'bootctl set-oneshot \\\"\\\"'\"\n"
    "esac\n";

static const char vet_script[] =
    "[ \"$(head -c 2 \"$1\")\" = MZ ] ||\n"
    "    die 'systemd-boot starts only a kernel with CONFIG_EFI_STUB: use --boot kexec'\n";

/* With no default set, or a pattern for one, the entry that sorts first is the default. "+0" says
 * that ours has no tries left, which sorts it last whatever the others are called. */
static bool systemd_boot_arm(const struct boot_host *machine, const struct boot_entry *entry,
                             const struct boot_entry *safe, struct error *err)
{
    static const char script[] =
        FIND_PARTITION ": >systemd-boot-armed; sync\n"
                       "mkdir -p \"$partition/$name\" \"$partition/loader/entries\"\n"
                       "place() { cp \"$2\" \"$partition/$name/$3\"; echo \"$1 /$name/$3\"; }\n"
                       "{\n"
                       "    echo 'title ktoll, for one boot'\n"
                       "    place linux \"$1\" kernel\n"
                       "    for image in " BOOT_MICROCODE "; do\n"
                       "        [ ! -f /boot/$image ] || place initrd /boot/$image $image\n"
                       "    done\n"
                       "    [ -z \"$2\" ] || place initrd \"$2\" initrd\n"
                       "    printf 'options %s\\n' \"$3\"\n"
                       "} >entry\n"
                       "put entry \"$partition/loader/entries/$name+0.conf\"\n"
                       "bootctl set-oneshot \"$name*\"\n";

    (void)safe;
    return boot_host_script(machine, script, NULL, err, entry->kernel, entry->initrd, entry->line,
                            NULL);
}

static const char disarm_script[] =
    "[ -e systemd-boot-armed ] || exit 0\n" FIND_PARTITION
    "case $(efi_variable LoaderEntryOneShot) in \"$name\"*) bootctl set-oneshot ''; esac\n"
    "rm -f \"$partition/loader/entries/$name\"* \"$partition/loader/entries/.$name\"\n"
    "sync\n"
    "rm -rf \"$partition/$name\"\n"
    "sync\n"
    "rm systemd-boot-armed\n";

const struct boot_method_ops boot_systemd_boot = {
    .name = "systemd-boot",
    .check = check_script,
    .vet = vet_script,
    .arm = systemd_boot_arm,
    .disarm = disarm_script,
    .stays_armed = true,
    .systemd_verb = "reboot",
    /* After a good boot that service would take the "+0" off the entry's name. */
    .words = "systemd.mask=systemd-bless-boot.service",
};
