#include "probes/sockets.h"

#include <dirent.h>
#include <ifaddrs.h>
#include <linux/tcp.h> /* the C library's tcp_info ends too early */
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/units.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static bool same_host(const Address *own, const Address *peer)
{
    if (peer->any.sa_family == AF_INET6)
        return memcmp(&own->v6.sin6_addr, &peer->v6.sin6_addr, sizeof peer->v6.sin6_addr) == 0;
    return own->v4.sin_addr.s_addr == peer->v4.sin_addr.s_addr ||
           ntohl(peer->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* An IPv4 address itself, or the two halves of an IPv6 one folded together. */
static uint64_t address_key(const struct sockaddr *any)
{
    const Address *address = (const Address *)(const void *)any;
    uint64_t halves[2];
    if (any->sa_family == AF_INET)
        return address->v4.sin_addr.s_addr;
    if (any->sa_family != AF_INET6)
        return 0;
    memcpy(halves, &address->v6.sin6_addr, sizeof halves);
    return halves[0] ^ halves[1];
}

void host_addresses(uint64_t keys[HOST_ADDRESSES])
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return;
    int count = 0;
    for (const struct ifaddrs *each = all; each && count < HOST_ADDRESSES; each = each->ifa_next)
        if (each->ifa_addr && address_key(each->ifa_addr) != 0)
            keys[count++] = address_key(each->ifa_addr);
    freeifaddrs(all);
}

/* False unless the descriptor is a connected TCP socket. */
static bool inspect(Connection *connection)
{
    Address own = {0}, peer = {0};
    int no_delay;
    socklen_t own_size = sizeof own, peer_size = sizeof peer, flag_size = sizeof no_delay;
    if (getsockopt(connection->descriptor, IPPROTO_TCP, TCP_NODELAY, &no_delay, &flag_size) != 0 ||
        getpeername(connection->descriptor, &peer.any, &peer_size) != 0 ||
        getsockname(connection->descriptor, &own.any, &own_size) != 0)
        return false;
    connection->peer = address_key(&peer.any);
    connection->nagle = !no_delay;
    connection->local = same_host(&own, &peer);
    return true;
}

static int compare_inodes(const void *a, const void *b)
{
    return ORDER_OF(((const Connection *)a)->inode, ((const Connection *)b)->inode);
}

void sockets_find(Sockets *sockets)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors) {
        sockets->incomplete = true;
        return;
    }
    Connection *known = sockets->connections.items;
    size_t known_count = sockets->connections.count;
    memset(&sockets->connections, 0, sizeof sockets->connections);

    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        int64_t number;
        struct stat status;
        if (!parse_integer(entry->d_name, &number) || fstat((int)number, &status) != 0 ||
            !S_ISSOCK(status.st_mode))
            continue;
        Connection found = {.descriptor = (int)number, .inode = status.st_ino};
        const Connection *old =
            known ? bsearch(&found, known, known_count, sizeof found, compare_inodes) : NULL;
        if (old || inspect(&found)) {
            array_push(sockets->connections, old ? *old : found);
            sockets->totals[COUNTER_CONNECTIONS] += !old;
        }
    }
    array_sort(sockets->connections, compare_inodes);
    free(known);
    closedir(descriptors);
}

/* A count that fell belongs to another socket that has taken over the descriptor. */
static int64_t advance(int64_t *last, int64_t now)
{
    int64_t moved = MAX_OF(now - *last, 0);
    *last = now;
    return moved;
}

void sockets_read(Sockets *sockets, int64_t values[COUNTER_KINDS])
{
    int64_t *totals = sockets->totals, longest_busy_us = 0, most_resent = 0;
    sockets->resent_to = 0;
    array_each (Connection, connection, sockets->connections) {
        struct tcp_info info = {0};
        socklen_t size = sizeof info;
        if (getsockopt(connection->descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
            continue;
        sockets->incomplete |= size <= offsetof(struct tcp_info, tcpi_dsack_dups);
        int64_t resent = advance(&connection->retransmits, info.tcpi_total_retrans);
        if (resent > most_resent) {
            most_resent = resent;
            sockets->resent_to = connection->peer;
        }
        totals[COUNTER_RETRANSMITS] += resent;
        totals[COUNTER_DSACKS] += advance(&connection->dsacks, info.tcpi_dsack_dups);
        int64_t bytes = advance(&connection->bytes, (int64_t)info.tcpi_bytes_sent);
        totals[COUNTER_NAGLE_BYTES] += connection->nagle ? bytes : 0;
        totals[COUNTER_LOCAL_TCP_BYTES] += connection->local ? bytes : 0;
        int64_t busy_us = advance(&connection->busy_us, (int64_t)info.tcpi_busy_time);
        longest_busy_us = MAX_OF(longest_busy_us, busy_us);
    }
    totals[COUNTER_UNACKNOWLEDGED_NS] += longest_busy_us * MICROSECOND;
    for (int counter = COUNTER_CONNECTIONS; counter <= COUNTER_LOCAL_TCP_BYTES; counter++)
        values[counter] = sockets->incomplete ? UNAVAILABLE : totals[counter];
}

void sockets_free(Sockets *sockets)
{
    array_free(sockets->connections);
}
