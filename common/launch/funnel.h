/* Brings records to rank 0 without holding them all. */
#ifndef P2PBENCH_LAUNCH_FUNNEL_H
#define P2PBENCH_LAUNCH_FUNNEL_H

#include "launch/control.h"

/* Rank 0 receives every rank's records, in rank order, through calls to `take`. It holds a few
 * megabytes at a time, or one rank's records if those are more. */
void job_funnel(const Job *job, const void *records, size_t count, size_t record_size,
                void (*take)(void *records, size_t count, void *context), void *context);

#endif
