/* Sums of TCP traffic, and the classes of sizes by which it is kept. */
#ifndef P2PBENCH_RUN_TRAFFIC_H
#define P2PBENCH_RUN_TRAFFIC_H

#include "run/records.h"

#define NO_TRAFFIC                                                                                 \
    ((Traffic){.send_buffer_bytes = UNAVAILABLE,                                                   \
               .receive_buffer_bytes = UNAVAILABLE,                                                \
               .window_bytes = UNAVAILABLE,                                                        \
               .segment_bytes = UNAVAILABLE})

void traffic_add(Traffic *sum, const Traffic *more);

/* A DSACK says that the first copy had arrived after all. */
double traffic_lost(const Traffic *traffic);

/* The smallest size of the class: 0, 4 KiB, 16 KiB, 64 KiB and so on. Classes keep the table as
 * small for a dense sweep as for a coarse one. */
int64_t size_class_of(int64_t bytes);

typedef ARRAY(PeerInterval) PeerIntervals;

/* Keeps one interval for each rank, peer, class of sizes and interface, in that order. */
void peer_intervals_add(PeerIntervals *sorted, const PeerInterval *more);

/* For what one reading found. Counts it as lossy once for each peer host to which something was
 * lost, since one burst can hit all the connections to a host. */
void peer_intervals_mark_lossy_reading(PeerIntervals *connections);

/* For a time that is left out of a run. Keeps only the DSACKs that its own resending does not
 * explain: they take back segments that were counted as resent before, and would pass for lost. */
void peer_intervals_keep_late_dsacks(PeerIntervals *intervals);

#endif
