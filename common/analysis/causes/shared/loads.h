/* What each rank moved between hosts in a trial of the largest size, and how long that took. */
#ifndef P2PBENCH_ANALYSIS_CAUSES_SHARED_LOADS_H
#define P2PBENCH_ANALYSIS_CAUSES_SHARED_LOADS_H

#include "analysis/causes/cause.h"

/* The time is NAN where nothing was moved. */
typedef struct {
    double sent, received, time_ns;
} RemoteLoad;

/* By rank, for the caller to free. In a pair matrix the time is that of the rank's own fastest
 * pair, since most others say nothing about it. The run must have a size. */
RemoteLoad *remote_loads(const Case *it);

/* The share of its time that a link of this rate needs for the load's busier direction. */
double remote_load_share(RemoteLoad load, double bytes_per_s);

#endif
