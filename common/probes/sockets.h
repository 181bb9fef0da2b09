/* The process's own TCP connections, whichever library opened them. */
#ifndef P2PBENCH_PROBES_SOCKETS_H
#define P2PBENCH_PROBES_SOCKETS_H

#include <sys/types.h>

#include "run/records.h"

typedef struct {
    int descriptor;
    ino_t inode;
    uint64_t peer; /* a key for its address */
    bool local, nagle;
    int64_t retransmits, dsacks, bytes, busy_us; /* as last read */
} Connection;

/* All zero is a valid start. */
typedef struct {
    ARRAY(Connection) connections;
    int64_t totals[COUNTER_KINDS];
    uint64_t resent_to; /* the peer that was resent most before the last reading, or 0 */
    bool incomplete;    /* the kernel's TCP_INFO lacks what is needed */
} Sockets;

/* Looks through the open descriptors for connections. Takes about a microsecond for each. */
void sockets_find(Sockets *sockets);

/* Sets the socket counters to their totals so far, which never fall. Allocates nothing. */
void sockets_read(Sockets *sockets, int64_t values[COUNTER_KINDS]);

void sockets_free(Sockets *sockets);

enum { HOST_ADDRESSES = 16 };

/* Fills zeroed keys with those of this host's first addresses, as its peers would see them. */
void host_addresses(uint64_t keys[HOST_ADDRESSES]);

#endif
