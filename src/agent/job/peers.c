#include "agent/job/peers.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum { NAME_SERVER_PORT = 53 };

/* An end is named by its port, or for a Unix socket by its inode above the ports. */
struct socket_ends {
    uint64_t inode, near, far;
    bool listens;
};

struct socket_table {
    VEC_FIELDS(struct socket_ends);
};

static void table_release(struct socket_table *table)
{
    free(table->items);
}

static void add_inet(const struct nlmsghdr *header, struct socket_table *table)
{
    const struct inet_diag_msg *found = NLMSG_DATA(header);

    *VEC_ADD(table) =
        (struct socket_ends){found->idiag_inode, ntohs(found->id.idiag_sport),
                             ntohs(found->id.idiag_dport), found->idiag_state != TCP_ESTABLISHED};
}

/* The peer is the only attribute that is asked for, and so the first. */
static void add_unix(const struct nlmsghdr *header, struct socket_table *table)
{
    const struct unix_diag_msg *found = NLMSG_DATA(header);
    const struct rtattr *first = (const void *)(found + 1);
    uint32_t peer = 0;

    if (header->nlmsg_len >= NLMSG_LENGTH(sizeof *found + RTA_LENGTH(sizeof peer)) &&
        first->rta_type == UNIX_DIAG_PEER)
        memcpy(&peer, first + 1, sizeof peer);
    if (found->udiag_type != SOCK_DGRAM)
        *VEC_ADD(table) = (struct socket_ends){found->udiag_ino, (uint64_t)found->udiag_ino << 16,
                                               (uint64_t)peer << 16};
}

static void list_sockets(uint8_t family, uint8_t protocol, struct socket_table *table)
{
    const uint32_t states = 1U << TCP_ESTABLISHED | 1U << TCP_LISTEN | 1U << TCP_CLOSE;
    SCOPED(fd_close) int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    struct {
        struct nlmsghdr header;
        union {
            struct inet_diag_req_v2 inet;
            struct unix_diag_req local;
        };
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
                 .inet = {family, protocol, .idiag_states = states}};
    _Alignas(struct nlmsghdr) char reply[32768];

    if (family == AF_UNIX)
        request.local =
            (struct unix_diag_req){family, .udiag_states = states, .udiag_show = UDIAG_SHOW_PEER};
    if (send(fd, &request, sizeof request, 0) < 0)
        return;
    for (ssize_t size; (size = recv(fd, reply, sizeof reply, 0)) > 0;) {
        for (struct nlmsghdr *at = (void *)reply; NLMSG_OK(at, size); at = NLMSG_NEXT(at, size)) {
            if (at->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return;
            (family == AF_UNIX ? add_unix : add_inet)(at, table);
        }
    }
}

static bool holds(const struct inodes *inodes, uint64_t inode)
{
    for (size_t i = 0; i < inodes->count; i++) {
        if (inodes->items[i] == inode)
            return true;
    }
    return false;
}

/* It leads to one of ours, or one of ours has accepted it. */
static bool is_internal(const struct socket_ends *socket, const struct socket_table *table,
                        const struct inodes *ours)
{
    for (const struct socket_ends *s = table->items; s < table->items + table->count; s++) {
        if ((s->near == socket->far || (s->listens && s->near == socket->near)) &&
            holds(ours, s->inode))
            return true;
    }
    return false;
}

static bool talks_to_outsider(const struct tree *job, struct tree *started)
{
    SCOPED(inodes_release) struct inodes held = {0};
    SCOPED(inodes_release) struct inodes ours = {0};
    SCOPED(table_release) struct socket_table table = {0};

    tree_sockets(job, &held);
    if (held.count == 0)
        return false;
    /* Before and after, since sockets come and go meanwhile. */
    tree_scan(started);
    tree_sockets(started, &ours);
    list_sockets(AF_UNIX, 0, &table);
    for (int i = 0; i < 4; i++)
        list_sockets(i < 2 ? AF_INET : AF_INET6, i % 2 ? IPPROTO_UDP : IPPROTO_TCP, &table);
    tree_scan(started);
    tree_sockets(started, &ours);
    for (const struct socket_ends *s = table.items; s < table.items + table.count; s++) {
        if (s->far && s->far != NAME_SERVER_PORT && holds(&held, s->inode) &&
            !is_internal(s, &table, &ours))
            return true;
    }
    return false;
}

struct peers peers_begin(void)
{
    struct peers peers = {.started.root = getpid()};

    tree_scan(&peers.started);
    return peers;
}

/* The pause follows CPU time: by the clock, one preemption could blind us for a whole short job. */
void peers_look(struct peers *peers, const struct tree *job)
{
    if (peers->has_outsider || clock_now() < peers->next_look)
        return;
    const double before_s = clock_own_cpu();

    peers->has_outsider = talks_to_outsider(job, &peers->started);
    peers->next_look = clock_now() + 9 * (clock_own_cpu() - before_s);
}

void peers_release(struct peers *peers)
{
    tree_release(&peers->started);
}
