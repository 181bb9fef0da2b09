#include "analysis/evidence.h"

#include <math.h>

#include "base/clock.h"

/* About the shortest that any of TCP's timers takes. */
#define IDLE_TRIAL_NS (10 * MILLISECOND)

/* The kernel books stolen time at its next tick, which may fall in the following interval. */
#define STEAL_LAG_NS (10 * MILLISECOND)

double lost_segments(const double moved[COUNTER_KINDS])
{
    return moved[COUNTER_RETRANSMITS] - moved[COUNTER_DSACKS];
}

double timer_expiries(const double moved[COUNTER_KINDS])
{
    return moved[COUNTER_TCP_LOSS_PROBES] + moved[COUNTER_TCP_TIMEOUTS];
}

static bool suspect_trial(const Run *run, const SizeSummary *size, const Trial *trial,
                          Suspect *suspect)
{
    double scale = run->work.round_trip ? 2 : 1, time_ns = (double)trial->time_ns;
    double host_bytes = host_wire_bytes(run, trial->bytes);
    *suspect = (Suspect){.trial = trial, .lost_ns = time_ns * scale};
    if (!trial_is_measured(trial) || !size) {
        suspect->kind = SUSPECT_ASIDE;
        return size ? time_ns > size->threshold_ns : suspect->lost_ns > IDLE_TRIAL_NS;
    }
    if (time_ns > size->threshold_ns) {
        suspect->kind = SUSPECT_STALL;
        suspect->lost_ns -= size->base_ns * scale;
        return true;
    }
    if (trial == run->trials.items && time_ns > 3 * size->median_ns) {
        suspect->kind = SUSPECT_FIRST;
        suspect->lost_ns -= size->median_ns * scale;
        return suspect->lost_ns > MILLISECOND;
    }
    suspect->kind = SUSPECT_IDLE;
    return suspect->lost_ns > IDLE_TRIAL_NS && host_bytes < IDLE_BYTES_PER_NS * time_ns;
}

static int compare_starts(const void *a, const void *b)
{
    const Trial *first = ((const Suspect *)a)->trial, *second = ((const Suspect *)b)->trial;
    int order = ORDER_OF(first->start_ns, second->start_ns);
    return order ? order : ORDER_OF(first, second);
}

/* Returns when the first experiment began. Those send other messages, so they are no control. */
static int64_t find_suspects(const Run *run, const SizeSummaries *sizes, Evidence *evidence)
{
    int reference = run_find_experiment(run, EXPERIMENT_REFERENCE);
    int64_t experiments_start_ns = INT64_MAX;
    array_each (const Trial, trial, run->trials) {
        Suspect suspect;
        if (trial->experiment != MAIN_EXPERIMENT && trial->experiment != reference) {
            experiments_start_ns = MIN_OF(experiments_start_ns, trial->start_ns);
        } else if (suspect_trial(run, sizes_find(sizes, trial->bytes), trial, &suspect)) {
            array_push(evidence->suspects, suspect);
        } else {
            evidence->ordinary_trials++;
        }
    }
    array_sort(evidence->suspects, compare_starts);
    return experiments_start_ns;
}

/* One row of counters.tsv, with what was unavailable as zero. */
typedef struct {
    int rank;
    int64_t start_ns, end_ns;
    double moved[COUNTER_KINDS];
    int64_t absent_ns; /* neither running nor waiting for a CPU */
    bool slept;
} Reading;

static Reading to_reading(const CounterInterval *interval)
{
    const int64_t *moved = interval->moved;
    Reading reading = {
        .rank = interval->rank,
        .start_ns = interval->start_ns,
        .end_ns = interval->end_ns,
        .slept = moved[COUNTER_VOLUNTARY_SWITCHES] > 0,
    };
    for (int counter = 0; counter < COUNTER_KINDS; counter++)
        reading.moved[counter] = (double)MAX_OF(moved[counter], 0);
    if (moved[COUNTER_CPU_NS] >= 0 && moved[COUNTER_RUN_QUEUE_NS] >= 0)
        reading.absent_ns = MAX_OF(interval->end_ns - interval->start_ns - moved[COUNTER_CPU_NS] -
                                       moved[COUNTER_RUN_QUEUE_NS],
                                   0);
    return reading;
}

static void add_counters(double *totals, const Reading *reading)
{
    for (int counter = 0; counter < COUNTER_KINDS; counter++)
        totals[counter] += reading->moved[counter];
}

static void add_shares(TimeShares *shares, const Reading *reading)
{
    shares->wall_ns += (double)(reading->end_ns - reading->start_ns);
    shares->queued_ns += reading->moved[COUNTER_RUN_QUEUE_NS];
    shares->asleep_ns += reading->slept ? (double)reading->absent_ns : 0;
}

static void note_holdup(Holdup *worst, int rank, int64_t time_ns)
{
    if (time_ns > worst->time_ns)
        *worst = (Holdup){rank, time_ns};
}

static void add_to_suspect(Suspect *suspect, const Reading *reading)
{
    add_counters(suspect->moved, reading);
    note_holdup(reading->slept ? &suspect->asleep : &suspect->frozen, reading->rank,
                reading->absent_ns);
    note_holdup(&suspect->queued, reading->rank, (int64_t)reading->moved[COUNTER_RUN_QUEUE_NS]);
    note_holdup(&suspect->unacknowledged, reading->rank,
                (int64_t)reading->moved[COUNTER_UNACKNOWLEDGED_NS]);
    suspect->sleepers +=
        reading->slept && (double)reading->absent_ns >= EXPLAINING_SHARE * suspect->lost_ns;
}

typedef struct {
    Evidence *evidence;
    int64_t *latest_end_ns; /* of the suspects up to each; concurrent pairs' trials overlap */
    int64_t until_ns;
    int64_t hosts;
} Matcher;

static size_t first_suspect_after(const Matcher *matcher, int64_t time_ns)
{
    size_t low = 0, high = matcher->evidence->suspects.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (matcher->latest_end_ns[middle] <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef enum { TOUCHES_NONE, TOUCHES_EDGE, TOUCHES_SUSPECT } Touch;

static Touch match_suspects(const Matcher *matcher, const Reading *reading)
{
    const Evidence *evidence = matcher->evidence;
    Touch touch = TOUCHES_NONE;
    for (size_t i = first_suspect_after(matcher, reading->start_ns - STEAL_LAG_NS);
         i < evidence->suspects.count; i++) {
        Suspect *suspect = &evidence->suspects.items[i];
        const Trial *trial = suspect->trial;
        if (trial->start_ns >= reading->end_ns)
            break;
        int64_t overlap =
            MIN_OF(trial->end_ns, reading->end_ns) - MAX_OF(trial->start_ns, reading->start_ns);
        if (overlap > 0)
            touch = MAX_OF(touch, TOUCHES_EDGE);
        /* An interval that only brushes the trial belongs to the one before or after it. */
        if (overlap > (trial->end_ns - trial->start_ns) / 4) {
            add_to_suspect(suspect, reading);
            touch = suspect->kind == SUSPECT_ASIDE ? touch : TOUCHES_SUSPECT;
        } else if (overlap > -STEAL_LAG_NS && reading->end_ns > trial->end_ns) {
            suspect->moved[COUNTER_STEAL_NS] += reading->moved[COUNTER_STEAL_NS];
        }
    }
    return touch;
}

static void match_interval(const CounterInterval *interval, void *context)
{
    const Matcher *matcher = context;
    Evidence *evidence = matcher->evidence;
    RankEvidence *rank = &evidence->ranks[interval->rank];
    Reading reading = to_reading(interval);
    if (interval->end_ns > matcher->until_ns)
        return;
    for (int counter = 0; counter < COUNTER_KINDS; counter++)
        evidence->available[counter] |= interval->moved[counter] >= 0;
    add_shares(&rank->all, &reading);
    rank->throttled_periods += reading.moved[COUNTER_THROTTLED_PERIODS];
    rank->local_tcp_bytes += reading.moved[COUNTER_LOCAL_TCP_BYTES];

    Touch touch = match_suspects(matcher, &reading);
    if (touch == TOUCHES_SUSPECT) {
        add_counters(evidence->in_suspects, &reading);
        rank->stall_retransmits += lost_segments(reading.moved);
        if (interval->resent_to_host >= 0 && interval->resent_to_host < matcher->hosts)
            evidence->lost_towards[interval->resent_to_host] += lost_segments(reading.moved);
    } else if (touch == TOUCHES_NONE) {
        add_counters(evidence->in_control, &reading);
        add_shares(&rank->control, &reading);
        if (reading.slept)
            rank->longest_pause_ns = MAX_OF(rank->longest_pause_ns, reading.absent_ns);
    }
}

bool evidence_collect(const Run *run, const SizeSummaries *sizes, Evidence *evidence, Error *error)
{
    *evidence = (Evidence){.ranks = allocate(run->rank_info.count, sizeof(RankEvidence)),
                           .lost_towards = allocate(run->hosts.count, sizeof(double))};
    int64_t until_ns = find_suspects(run, sizes, evidence);

    Matcher matcher = {evidence, allocate(evidence->suspects.count, sizeof(int64_t)), until_ns,
                       (int64_t)run->hosts.count};
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < evidence->suspects.count; i++)
        matcher.latest_end_ns[i] = latest =
            MAX_OF(latest, evidence->suspects.items[i].trial->end_ns);
    bool ok = run_each_interval(run, match_interval, &matcher, error);
    free(matcher.latest_end_ns);
    return ok;
}

void evidence_free(Evidence *evidence)
{
    array_free(evidence->suspects);
    free(evidence->ranks);
    free(evidence->lost_towards);
}
