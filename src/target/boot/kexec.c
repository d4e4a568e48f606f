/* A kernel loaded with kexec lives in memory only, so no reset can boot it again. */
#include "target/boot/boot_host.h"

static const char check_script[] =
    "have kexec || die 'kexec is not installed there: install kexec-tools, or use --boot grub'\n"
    "[ -e /sys/kernel/kexec_loaded ] || die 'its kernel was built without kexec: use --boot grub'\n"
    "read -r disabled </proc/sys/kernel/kexec_load_disabled || disabled=0\n"
    "[ $disabled = 0 ] || die 'kernel.kexec_load_disabled is set there: use --boot grub'\n";

/* Only the running kernel knows whether it trusts a signature, or wants one at all. */
static const char vet_script[] =
    "has_secure_boot || exit 0\n"
    ": >kexec-armed\n"
    "kexec -s --load \"$1\" || kexec --load \"$1\" ||\n"
    "    die 'Secure Boot is on, and kexec refused the kernel: sign it with a key that the' \\\n"
    "        'host trusts, or turn Secure Boot off'\n"
    "kexec -s --unload || kexec --unload\n"
    "rm kexec-armed\n";

/* The file-based call comes first, since lockdown allows no other; older kernels lack it. */
static bool kexec_arm(const struct boot_host *machine, const struct boot_entry *entry,
                      const struct boot_entry *safe, struct error *err)
{
    static const char script[] =
        ": >kexec-armed\n"
        "set -- --load \"$1\" ${2:+\"--initrd=$2\"} \"--command-line=$3\"\n"
        "kexec -s \"$@\" || kexec \"$@\" ||\n"
        "    die 'kexec refused the image. Under Secure Boot it must be signed,' \\\n"
        "        'and the kernel of every variant must allow kexec; --boot grub needs no kexec.'\n";

    (void)safe;
    return boot_host_script(machine, script, NULL, err, entry->kernel, entry->initrd, entry->line,
                            NULL);
}

static const char disarm_script[] = "[ -e kexec-armed ] || exit 0\n"
                                    "read -r loaded </sys/kernel/kexec_loaded || loaded=0\n"
                                    "[ $loaded = 0 ] || kexec -s --unload || kexec --unload\n"
                                    "rm kexec-armed\n";

const struct boot_method_ops boot_kexec = {
    .name = "kexec",
    .check = check_script,
    .vet = vet_script,
    .arm = kexec_arm,
    .disarm = disarm_script,
    .systemd_verb = "kexec",
};
