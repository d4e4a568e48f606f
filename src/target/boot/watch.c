#include "target/boot/watch.h"

#include <math.h>

#include "base/text.h"
#include "target/boot/stage.h"

#define UNITS "units=/etc/systemd/system wants=/etc/systemd/system/sysinit.target.wants\n"
#define REMOVE_UNIT                                                     \
    "rm -f $wants/$name.service $units/$name.service $units/$name.sh\n" \
    "rmdir $wants 2>/dev/null || true\n"

/* It wakes this often in `patience_s`, during trials too. */
enum { LOOKS = 4 };

/* A new pid shows an agent that came and went between two looks. If the private folder is not
 * mounted, as in an emergency mode, the service stays, and cleans up in the default boot. */
static const char watch_script[] = UNITS BOOT_IS_AGENT
    "missed=0 last=$(cat \"$folder/pid\")\n"
    "while [ $missed -lt $looks ]; do\n"
    "    sleep $step_s\n"
    "    read -r pid <\"$folder/pid\" || pid=\n"
    "    if [ \"$pid\" != \"$last\" ] || is_agent \"$pid\"; then missed=0\n"
    "    else missed=$((missed + 1)); fi\n"
    "    last=$pid\n"
    "done\n"
    "if sh -ec \"$undo\" ktoll \"$folder\" $name \"$scratch\"; then\n" REMOVE_UNIT "fi\n"
    "sync\n"
    "grep -q 'ktoll\\.\\(boot\\|stuck\\)=' /proc/cmdline || exit 0\n"
    "systemctl --no-block reboot || systemctl --force reboot\n";

static void assign(struct buf *script, const char *variable, const char *value)
{
    buf_printf(script, "%s=", variable);
    text_shell_quote(script, value);
    buf_putc(script, '\n');
}

/* It depends on nothing, so that it runs even in a boot that fails to mount or start the rest. */
bool watch_start(const struct boot_host *machine, const struct watch *watch, bool *started,
                 struct error *err)
{
    static const char install[] =
        UNITS "[ -d /run/systemd/system ] && [ -w $units ] || exit 0\n"
              "printf '%s' \"$1\" >$units/$name.sh\n"
              "printf '%s\\n' '[Unit]' 'Description=Take the host back if ktoll is gone' \\\n"
              "    DefaultDependencies=no IgnoreOnIsolate=yes '[Service]' \\\n"
              "    \"ExecStart=/bin/sh $units/$name.sh\" >$units/$name.service\n"
              "mkdir -p $wants; ln -sf ../$name.service $wants\n"
              "sync\n"
              "systemctl start $name.service >&2\n"
              "echo started\n";
    SCOPED(buf_release) struct buf script = {0};
    SCOPED(mem_free) char *said = NULL;
    SCOPED(mem_free)
    char *undo = text_format("%s(%s)\n(%s)\nrm -rf \"$1\" \"$PWD\"\n", boot_host_prelude,
                             watch->method->disarm, stage_removal);

    buf_printf(&script, "looks=%d step_s=%.0f\n", LOOKS, ceil(watch->patience_s / LOOKS));
    assign(&script, "name", machine->name);
    assign(&script, "folder", machine->folder);
    assign(&script, "scratch", watch->scratch);
    assign(&script, "undo", undo);
    buf_puts(&script, watch_script);
    if (!boot_host_script(machine, install, &said, err, buf_str(&script), NULL))
        return error_wrap(err, "cannot start the service that takes the host back");
    *started = text_ends(said, "started");
    return true;
}

bool watch_remove(const struct boot_host *machine, struct error *err)
{
    static const char script[] = UNITS "[ -e $units/$name.sh ] || exit 0\n"
                                       "systemctl stop $name.service || true\n" REMOVE_UNIT;

    return boot_host_script(machine, script, NULL, err, NULL);
}
