/* Runs a batch on all ranks: the start, the trials, the agreement that ends it, and the counters.
 */
#ifndef P2PBENCH_ENGINE_BATCH_H
#define P2PBENCH_ENGINE_BATCH_H

#include "engine/loops.h"
#include "engine/quota.h"
#include "engine/spec.h"
#include "engine/thread_pool.h"
#include "engine/verify.h"
#include "launch/launch.h"

typedef struct {
    Launch *launch;
    const Spec *spec;
    const Run *run;
    Exchange *exchanges; /* one for each thread, as are the next two */
    Loop *loops;
    RankState *states; /* in place of the rank's own, which only thread 0 writes */
    ThreadPool *pool;  /* for the caller to start if there are several threads; else NULL */
    Verifier verifier;

    TrialSpan *spans;   /* of the latest batch, over all threads; then room for each other's */
    int64_t closing_ns; /* what ending it took here */
    int64_t ended_ns;   /* and when that was done */
    bool has_unread;    /* it left its counters for the next batch to read */
    int64_t lead_ns;    /* for an aligned start */

    /* For the caller to set. A batch clears the last three. */
    TimingMode mode;
    bool is_brief;      /* like the next batch, with which it may share a reading of the counters */
    Integers to_verify; /* places in the batch, ascending; back to back, only for a lone trial */
    bool plan_is_new;   /* so connections may be opened */
    bool did_other_work; /* something other than trials has happened since the last batch */
} Batcher;

/* What the ranks agree on at the end of a batch: the maximum of each member. */
typedef struct {
    /* From the caller; the last three only in a watch. */
    int64_t failed, save_due;
    int64_t timed_remotely; /* by a rank other than 0 */
    int64_t must_stop, watched_ns;
    int64_t checking_ns; /* what preparing and checking buffers took since the last batch */

    int64_t elapsed_ns, largest_group;
    int64_t slowest_cycle_ns;       /* from the end of one trial to the end of the next */
    int64_t minus_least_closing_ns; /* negated, to get the shortest time that the last close took */
    int64_t clock_stale, reading_due;
} BatchEnd;

/* The arguments must outlive it. */
Batcher batcher_create(Launch *launch, const Spec *spec, const Run *run, Exchange *exchanges);
void batcher_free(Batcher *batcher);

/* Collective. `stamps` is as in a Loop, with one thread's after another's. `end` comes in with the
 * caller's members set. */
void batcher_run(Batcher *batcher, const Batch *batch, const Pace *pace, Stamp *stamps,
                 BatchEnd *end);

/* Collective. One trial that is not recorded. */
void batcher_run_once(Batcher *batcher);

/* Collective. Poisons the buffers and waits for all ranks, so that this is no part of a batch. */
void batcher_poison(Batcher *batcher);

/* Collective. So many trials that are verified, and not recorded. */
void batcher_run_verified(Batcher *batcher, int trials);

#endif
