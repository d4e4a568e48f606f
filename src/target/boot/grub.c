/* An entry of our own at the end of custom.cfg, chosen once through GRUB's next_entry. */
#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "target/boot/boot_host.h"
#include "target/boot/boot_line.h"

/* Fedora, Red Hat and SUSE call everything grub2. Under UEFI, RHEL 8 keeps the configuration on the
 * EFI partition, where /etc/grub2-efi.cfg leads; RHEL 9's link leads back to /boot/grub2. grubenv
 * holds the saved default, and grub-editenv empties a file before it writes it, so `edit_env` lets
 * it work on a copy and overwrites the blocks in place. */
#define FIND_GRUB                                                                         \
    "for grub in grub2 grub ''; do\n"                                                     \
    "    [ -n \"$grub\" ] || die 'GRUB 2 is not installed there: use --boot kexec'\n"     \
    "    config=/boot/$grub/grub.cfg\n"                                                   \
    "    if [ -d /sys/firmware/efi ] && [ -f /etc/$grub-efi.cfg ]; then\n"                \
    "        config=$(readlink -f /etc/$grub-efi.cfg)\n"                                  \
    "    fi\n"                                                                            \
    "    if [ -f $config ] && have $grub-editenv; then break; fi\n"                       \
    "done\n"                                                                              \
    "env=${config%/*}/grubenv custom=$(readlink -f ${config%/*}/custom.cfg)\n"            \
    "edit_env() {\n"                                                                      \
    "    cat $env >grub-env; $grub-editenv grub-env \"$@\"; cat grub-env 1<>$env; sync\n" \
    "}\n"

static const char check_script[] =
    "case $(efi_variable LoaderInfo) in systemd-boot*)\n"
    "    die 'it was started by systemd-boot: use --boot systemd-boot or --boot kexec'\n"
    "esac\n" FIND_GRUB
    "refuse() { die \"$*, so a one-shot boot cannot be guaranteed: use --boot kexec\"; }\n"
    "[ -f $env ] || refuse \"$env is missing\"\n"
    "grep -q '^[^#]*save_env.* next_entry' $config ||\n"
    "    refuse \"$config does not clear next_entry\"\n"
    "grep -q '^[^#]*source.*custom.cfg' $config || refuse \"$config does not read custom.cfg\"\n"
    "for path in $env /boot; do\n"
    "    layers=$($grub-probe --target=abstraction $path)\n"
    "    [ -z \"$layers\" ] || refuse \"$path is on\" $layers 'where GRUB cannot write'\n"
    "    fs=$($grub-probe --target=fs $path)\n"
    "    case $fs in ext2 | xfs | fat) ;; *) refuse \"$path is on $fs where GRUB cannot write\"\n"
    "    esac\n"
    "done\n"
    "next=$(sed -n 's/^next_entry=//p' $env)\n"
    "case $next in '' | \"$name\") ;; *)\n"
    "    die \"GRUB is already set to boot '$next' once: boot it, or clear it with\" \\\n"
    "        \"'$grub-editenv $env unset next_entry'\"\n"
    "esac\n";

/* The word at 60 leads to the PE header, which has the size of the signatures at 172. GRUB unpacks
 * a gzipped image first, so nothing can be told of one. */
static const char vet_script[] =
    "has_secure_boot || exit 0\n"
    "kernel=$1\n"
    "number() { od -An -tu$1 -j$2 -N$1 \"$kernel\" | tr -d ' '; }\n"
    "case $(number 2 0) in\n"
    "$((0x8b1f))) exit 0 ;;\n"
    "$((0x5a4d))) [ \"$(number 4 $(($(number 4 60) + 172)))\" = 0 ] || exit 0 ;;\n"
    "esac\n"
    "die 'Secure Boot is on, and the kernel is not signed, so GRUB would refuse it: sign it' \\\n"
    "    'with a key that the host trusts, or turn Secure Boot off'\n";

/* GRUB quotes words with spaces again, but puts a backslash before ' and \ for good. */
static bool quote_line(const char *line, struct buf *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0};

    cmdline_tokens(line, &words);
    for (size_t i = 0; i < words.count; i++) {
        SCOPED(mem_free) char *word = cmdline_unquoted(words.items[i]);

        if (strpbrk(word, "'\\\n"))
            return error_set(err, ERROR_STATE,
                             "GRUB would alter the parameter %s, as it does any with a backslash "
                             "or a single quote: use --boot kexec",
                             words.items[i]);
        buf_printf(out, " '%s'", word);
    }
    return true;
}

/* The entry exists only in the boot that asks for it by name: a default or a fallback given as a
 * number could land on it otherwise. It reads next_entry back from the disk. If GRUB could not
 * clear that, every reset would come here again, so it boots the safe kernel instead. Red Hat's
 * grub.cfg reads the grubenv beside it but writes the one in $prefix, so both are read. If loading
 * fails it resets, since GRUB would wait at its menu for ever. */
static const char arm_script[] = FIND_GRUB
    "uuid=$($grub-probe --target=fs_uuid /boot)\n"
    "boot=$($grub-mkrelpath /boot)\n"
    "flavour=$(sed -n 's/^[[:space:]]*linux\\(16\\|efi\\)[[:space:]].*/\\1/p' $config | sed q)\n"
    "place() {\n"
    "    case $1 in '' | /boot/*) file=$1 ;; *)\n"
    "        file=/boot/$name/$2; mkdir -p /boot/$name; cp \"$1\" $file\n"
    "    esac\n"
    "    file=${file:+${boot%/}${file#/boot}}\n"
    "}\n"
    "early=\n"
    "for image in " BOOT_MICROCODE "; do\n"
    "    [ ! -f /boot/$image ] || early=\"$early '${boot%/}/$image'\"\n"
    "done\n"
    "load() {\n"
    "    place \"$1\" $4-kernel; echo \"    if linux$flavour '$file' $3; then\"\n"
    "    place \"$2\" $4-initrd\n"
    "    images=$early${file:+\" '$file'\"}\n"
    "    if [ -n \"$images\" ]; then echo \"      if initrd$flavour$images; then boot; fi\"\n"
    "    else echo '      boot'; fi\n"
    "    echo '    fi'\n"
    "}\n"
    "{\n"
    "    echo 'if [ \"$default\" =' $name ']; then'\n"
    "    echo 'load_env next_entry'\n"
    "    echo 'if [ -z \"$next_entry\" -a -f \"$config_directory/grubenv\" ]; then'\n"
    "    echo '  load_env -f \"$config_directory/grubenv\" next_entry'\n"
    "    echo 'fi'\n"
    "    echo \"menuentry 'ktoll, for one boot' --unrestricted --id $name {\"\n"
    "    echo \"  search --no-floppy --fs-uuid --set=root $uuid\"\n"
    "    echo '  if [ -z \"$next_entry\" ]; then'\n"
    "    load \"$1\" \"$2\" \"$3\" variant\n"
    "    echo '  else'\n"
    "    load \"$4\" \"$5\" \"$6\" safe\n"
    "    printf '  fi\\n  reboot\\n}\\nfi\\n'\n"
    "} >grub-entry\n"
    "$grub-script-check grub-entry\n"
    "rm -f grub-custom\n"
    "[ ! -e $custom ] || cp $custom grub-custom\n"
    ": >grub-armed\n"
    "{\n"
    "    [ ! -e $custom ] || cat $custom\n"
    "    echo; echo \"# $name begin\"; cat grub-entry; echo \"# $name end\"\n"
    "} >grub-new\n"
    "sync\n"
    "put grub-new $custom\n"
    "edit_env set next_entry=$name\n";

static bool grub_arm(const struct boot_host *machine, const struct boot_entry *entry,
                     const struct boot_entry *safe, struct error *err)
{
    SCOPED(buf_release) struct buf line = {0};
    SCOPED(buf_release) struct buf safe_line = {0};
    SCOPED(mem_free) char *mark = text_format(BOOT_STUCK_PARAMETER "=%s", machine->name);
    SCOPED(mem_free) char *marked = boot_line_extend(safe->line, mark);

    if (!*safe->kernel)
        return error_set(err, ERROR_STATE,
                         "the kernel that it was found with is not in /boot, so GRUB would have "
                         "nothing to fall back on: use --boot kexec");
    return quote_line(entry->line, &line, err) && quote_line(marked, &safe_line, err) &&
           boot_host_script(machine, arm_script, NULL, err, entry->kernel, entry->initrd,
                            buf_str(&line), safe->kernel, safe->initrd, buf_str(&safe_line), NULL);
}

/* custom.cfg gets its exact bytes back, unless somebody has edited it meanwhile. */
static const char disarm_script[] =
    "if [ -e grub-armed ]; then\n" FIND_GRUB
    "    if grep -qx \"next_entry=\\($name\\)\\?\" $env; then edit_env unset next_entry; fi\n"
    "    if grep -qsx \"# $name begin\" $custom; then\n"
    "        rest=$(sed \"/^# $name begin/,/^# $name end/d\" $custom)\n"
    "        if [ -e grub-custom ] && [ \"$rest\" = \"$(cat grub-custom)\" ]; then\n"
    "            put grub-custom $custom\n"
    "        elif [ -z \"$rest\" ]; then rm $custom\n"
    "        else printf '%s\\n' \"$rest\" >grub-new; put grub-new $custom; fi\n"
    "    fi\n"
    "    rm -f ${custom%/*}/.$name\n"
    "fi\n"
    "rm -rf \"/boot/$name\"\n"
    "sync\n"
    "rm -f grub-armed\n";

const struct boot_method_ops boot_grub = {
    .name = "grub",
    .check = check_script,
    .vet = vet_script,
    .arm = grub_arm,
    .disarm = disarm_script,
    .stays_armed = true,
    .systemd_verb = "reboot",
};
