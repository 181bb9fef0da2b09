/* The operating system's counters that any user may read. */
#ifndef P2PBENCH_PROBES_COUNTERS_H
#define P2PBENCH_PROBES_COUNTERS_H

#include "probes/sockets.h"

typedef ARRAY(int) Descriptors;

/* Keeps its files open, which makes a reading several times cheaper. */
typedef struct {
    int schedstat, netstat, stat;
    Descriptors quotas; /* cpu.stat of each cgroup that has a quota */
    bool sees_cgroups;
    Descriptors rdma;
    Sockets sockets;
} Counters;

/* For the calling thread; `whole_host` adds the host's counters. `root` is "" but in tests. */
Counters counters_open(const char *root, bool whole_host);

/* Totals since some time in the past, or UNAVAILABLE. Only sockets that sockets_find has seen
 * count. Allocates nothing. */
void counters_read(Counters *counters, int64_t values[COUNTER_KINDS]);

void counters_close(Counters *counters);

#endif
