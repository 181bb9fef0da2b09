/* From every rank's view of a batch to its rows of trials.tsv.
 *
 * After a barrier, a trial takes as long as its slowest rank. Back to back, ranks are out of step,
 * and one delay holds each up in a different trial. There trial k ends when the slowest rank has
 * ended it: with e(k) the longest that any rank needed for its first k trials, it took
 * e(k) - e(k-1). The times then add up to the batch's, and no common clock is needed. */
#ifndef P2PBENCH_ENGINE_TALLY_H
#define P2PBENCH_ENGINE_TALLY_H

#include "engine/series.h"
#include "run/records.h"

/* One trial, over the ranks seen so far. All members are int64_t, so it travels as an array. */
typedef struct {
    int64_t needed_ns;    /* by the slowest rank: for this trial or, back to back, for all so far */
    int64_t end_ns, rank; /* that rank's */
    int64_t total_ns, timers; /* this trial's own time, summed over the ranks that time it */
} Tally;

/* Of a rank that does not time the trial. */
#define NO_TALLY ((Tally){.needed_ns = -1})

/* One rank's tally of trial `index` of a batch. The end is still on its own clock. */
Tally tally_own(const TrialSpan *spans, int index, int rank, bool back_to_back);

Tally tally_merge(Tally first, Tally second);

/* The row for trial `index`, from the merged tallies of the whole batch. */
Trial tally_to_trial(const Batch *batch, const Tally *tallies, int index, bool back_to_back,
                     bool round_trip);

#endif
