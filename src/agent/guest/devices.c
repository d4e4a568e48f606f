#include "agent/guest/devices.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <net/if.h>
#include <net/route.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "protocol/guest_layout.h"

enum { DEVICE_WAIT_S = 5, DEVICE_POLL_US = 2000 };

void guest_load_modules(void)
{
    SCOPED(strlist_release) struct strlist names = {0};
    struct error ignored;

    dir_list(GUEST_MODULES, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(mem_free) char *path = text_format(GUEST_MODULES "/%s", names.items[i]);
        SCOPED(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);

        if (syscall(SYS_finit_module, fd, "", 0) < 0 && errno != EEXIST)
            fprintf(stderr, "cannot load the module %s: %s\n", names.items[i], strerror(errno));
        unlink(path);
    }
}

/* Drivers find their devices in the background. New, or NULL. */
static char *await_node(const char *pattern)
{
    const double deadline = clock_now() + DEVICE_WAIT_S;

    do {
        SCOPED(strlist_release) struct strlist names = {0};
        struct error ignored;

        dir_list("/dev", &names, &ignored);
        for (size_t i = 0; i < names.count; i++) {
            if (fnmatch(pattern, names.items[i], 0) == 0)
                return text_format("/dev/%s", names.items[i]);
        }
        usleep(DEVICE_POLL_US);
    } while (clock_now() < deadline);
    return NULL;
}

bool guest_open_port(const char *pattern, int *out, struct error *err)
{
    SCOPED(mem_free) char *path = await_node(pattern);

    if (!path)
        return error_set(err, ERROR_FAILED,
                         "no driver for the channel to ktoll (CONFIG_VIRTIO_PCI, "
                         "CONFIG_VIRTIO_CONSOLE)");
    *out = open(path, O_RDWR | O_CLOEXEC);
    if (*out < 0)
        return error_errno(err, ERROR_FAILED, "cannot open %s", path);
    /* Until the driver hears that the host's end is open, the port reads as closed. */
    for (struct pollfd closed = {.fd = *out}; poll(&closed, 1, 0) > 0;)
        usleep(DEVICE_POLL_US);
    return true;
}

bool guest_open_channel(struct error *err)
{
    SCOPED(fd_close) int port = -1;

    return guest_open_port("vport*p1", &port, err) &&
           ((dup2(port, STDIN_FILENO) >= 0 && dup2(port, STDOUT_FILENO) >= 0) ||
            error_errno(err, ERROR_FAILED, "cannot use the channel to ktoll"));
}

bool guest_find_disk(char **out, struct error *err)
{
    *out = await_node("vda");
    return *out ||
           error_set(err, ERROR_FAILED, "no driver for the scratch disk (CONFIG_VIRTIO_BLK)");
}

static struct sockaddr address_of(const char *dotted)
{
    struct sockaddr_in inet = {.sin_family = AF_INET};
    struct sockaddr address;

    inet_pton(AF_INET, dotted, &inet.sin_addr);
    memcpy(&address, &inet, sizeof address);
    return address;
}

static bool bring_up(int control, const char *name, const char *address, const char *mask)
{
    struct ifreq request = {.ifr_addr = address_of(address)};

    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    if (ioctl(control, SIOCSIFADDR, &request) < 0)
        return false;
    request.ifr_netmask = address_of(mask);
    if (ioctl(control, SIOCSIFNETMASK, &request) < 0 || ioctl(control, SIOCGIFFLAGS, &request) < 0)
        return false;
    request.ifr_flags |= IFF_UP;
    return ioctl(control, SIOCSIFFLAGS, &request) == 0;
}

/* The addresses are those that QEMU's DHCP server would hand out. */
static bool join_user_network(int control, struct error *err)
{
    static const char resolver[] = "nameserver 10.0.2.3\n";
    struct rtentry route = {.rt_dst = address_of("0.0.0.0"),
                            .rt_genmask = address_of("0.0.0.0"),
                            .rt_gateway = address_of("10.0.2.2"),
                            .rt_flags = RTF_UP | RTF_GATEWAY};

    if (!bring_up(control, "eth0", "10.0.2.15", "255.255.255.0") ||
        ioctl(control, SIOCADDRT, &route) < 0)
        return error_errno(err, ERROR_FAILED, "cannot start the network (CONFIG_VIRTIO_NET)");
    unlink("/etc/resolv.conf");
    return file_write("/etc/resolv.conf", resolver, strlen(resolver), 0644, err);
}

bool guest_start_network(bool outside, struct error *err)
{
    SCOPED(fd_close) int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    /* A kernel without TCP/IP still runs most workloads. */
    if (control >= 0 && !bring_up(control, "lo", "127.0.0.1", "255.0.0.0"))
        return error_errno(err, ERROR_FAILED, "cannot start the loopback interface");
    return !outside || join_user_network(control, err);
}
