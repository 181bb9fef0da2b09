/* How many trials a visit and a batch get. This is a calculation on figures that all ranks have
 * agreed on, so they all come to the same answers. */
#ifndef P2PBENCH_ENGINE_QUOTA_H
#define P2PBENCH_ENGINE_QUOTA_H

#include "base/clock.h"
#include "engine/series.h"

/* A visit ends after `most` trials, or once it has had `fewest` and used up its time. */
typedef struct {
    int fewest, most;
    int64_t time_ns;
} Quota;

/* What a size's batches have shown so far. All zero until one has run. */
typedef struct {
    int64_t cycle_ns, fastest_cycle_ns; /* a trial and its barrier: the means of the latest batch,
                                           and of the fastest */
    int longest_batch;
} Pace;

/* What each size of a series gets in all. */
typedef struct {
    int trials;
    int warmup;      /* or AUTOMATIC */
    int64_t time_ns; /* or 0 to have all the trials, however long they take */
    int passes, rounds;
    bool by_pair; /* every round gets all the trials; else the rounds take turns */
} Allowance;

enum { MOST_DEFAULT_WARMUPS = 100 };

/* Long enough that the gaps between batches hide few stalls; short enough to save often. */
#define SHORTEST_BATCH_NS (20 * MILLISECOND)

Quota warmup_quota(const Allowance *allowance, int pass, int round);
Quota trial_quota(const Allowance *allowance, int pass, int round);

/* If a visit has several trials, and one alone outlasts its time: leaves only the last in the
 * quota, and returns the others. Else returns none. */
Quota quota_take_early_trials(Quota *visit, const Pace *pace);

/* From 1 to `most`. `closing_ns` is what it takes the ranks to end a batch. */
int quota_next_batch(const Quota *left, const Pace *pace, int64_t closing_ns, int64_t most);

/* Takes a batch off the quota, and learns from it. */
void quota_spend(Quota *left, Pace *pace, int trials, int64_t elapsed_ns);

bool quota_is_spent(const Quota *left);
double quota_share_spent(const Quota *left, const Quota *whole);

#endif
