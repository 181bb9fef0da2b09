#include "analysis/evidence.h"

#include <math.h>

#include "analysis/baseline.h"
#include "base/clock.h"
#include "probes/probes.h"
#include "store/run_tables.h"

/* About the shortest that any of TCP's timers takes. */
#define IDLE_TRIAL_NS (10 * MILLISECOND)

/* A first trial is always slow from cold caches. Opening a connection costs more than that: a
 * millisecond or more, and several ordinary trials. */
#define SLOW_FIRST_FACTOR 3
#define SLOW_FIRST_NS MILLISECOND

/* A reading that covers less of a trial only brushes it, and belongs to the one before or after.
 * At most three readings of a rank meet one trial, so one of them always covers this much. */
#define COVERING_SHARE 0.25

/* Fewer events than this could be one burst, however few the trials. */
#define FEWEST_USUAL_EVENTS 8

/* Sets the suspect's kind and loss, and says whether the trial is slow enough to be one. */
static bool is_suspect(const Run *run, const SizeSummary *size, const Trial *trial,
                       Suspect *suspect)
{
    double time_ns = (double)trial->time_ns;
    suspect->lost_ns = workload_whole_ns(&run->work, time_ns);
    if (!trial_is_measured(trial) || !size) {
        suspect->kind = SUSPECT_ASIDE;
        return size ? time_ns > size->threshold_ns : suspect->lost_ns > IDLE_TRIAL_NS;
    }
    if (time_ns > size->threshold_ns) {
        suspect->kind = SUSPECT_STALL;
        suspect->lost_ns -= workload_whole_ns(&run->work, size->base_ns);
        return true;
    }
    if (suspect->opens_run && time_ns > SLOW_FIRST_FACTOR * size->median_ns) {
        suspect->kind = SUSPECT_FIRST;
        suspect->lost_ns -= workload_whole_ns(&run->work, size->median_ns);
        return suspect->lost_ns > SLOW_FIRST_NS;
    }
    suspect->kind = SUSPECT_IDLE;
    return suspect->lost_ns > IDLE_TRIAL_NS &&
           host_wire_bytes(run, trial->bytes) < IDLE_BYTES_PER_NS * time_ns;
}

static void add_suspect(Evidence *evidence, const Trial *trial, Suspect suspect)
{
    const Run *run = evidence->run;
    RankPair pair = trial->pair;
    bool all = pair.first == NO_RANK;
    suspect.trial = *trial;
    suspect.ranks = all ? run->ranks : 2;
    suspect.hosts = all ? (int)run->hosts.count
                        : 1 + (run_host_of(run, pair.first) != run_host_of(run, pair.second));
    array_push(evidence->suspects, suspect);
}

static int compare_starts(const void *a, const void *b)
{
    const Trial *first = &((const Suspect *)a)->trial, *second = &((const Suspect *)b)->trial;
    int order = ORDER_OF(first->start_ns, second->start_ns);
    return order ? order : ORDER_OF(first->slowest_rank, second->slowest_rank);
}

/* Returns when the first experiment began. Those send other messages, so they are no control. */
static int64_t find_suspects(const SizeSummaries *sizes, Evidence *evidence)
{
    const Run *run = evidence->run;
    int reference = run_find_experiment(run, EXPERIMENT_REFERENCE);
    int64_t experiments_start_ns = INT64_MAX;
    const SizeSummary *size = NULL;
    double trial_bytes = 0;
    Suspect suspect = {.opens_run = true};
    trials_each (trial, run->trials) {
        if (!size || size->bytes != trial->bytes) {
            size = sizes_find(sizes, trial->bytes);
            trial_bytes = workload_bytes(&run->work, trial->bytes);
        }
        if (trial->experiment != MAIN_EXPERIMENT && trial->experiment != reference)
            experiments_start_ns = MIN_OF(experiments_start_ns, trial->start_ns);
        else if (is_suspect(run, size, trial, &suspect))
            add_suspect(evidence, trial, suspect);
        else
            evidence->ordinary_trials++;
        if (trial->experiment == MAIN_EXPERIMENT) {
            evidence->main_trials++;
            evidence->main_bytes += trial_bytes;
        }
        suspect.opens_run = false;
    }
    array_sort(evidence->suspects, compare_starts);
    return experiments_start_ns;
}

typedef struct {
    Suspect *suspect;
    Sighting sighting;
} Match;

typedef struct {
    Evidence *evidence;
    int64_t *latest_end_ns; /* of the suspects up to each; concurrent pairs' trials overlap */
    int64_t until_ns, longest_lag_ns;
    ARRAY(Match) matches; /* of the interval at hand */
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

/* A pair's trial is the business of its own two ranks and their hosts. */
static void add_match(Matcher *matcher, Suspect *suspect, int rank, bool after)
{
    const Run *run = matcher->evidence->run;
    RankPair pair = suspect->trial.pair;
    bool bystander = pair.first != NO_RANK && rank != pair.first && rank != pair.second;
    if (!bystander || run_host_of(run, rank) == run_host_of(run, pair.first) ||
        run_host_of(run, rank) == run_host_of(run, pair.second))
        array_push(matcher->matches, (Match){suspect, {NULL, 1, 1, after, bystander}});
}

/* Returns the stretch that the interval belongs to besides the whole run, or else WHOLE_RUN. */
static Stretch find_matches(Matcher *matcher, const CounterInterval *interval)
{
    const Evidence *evidence = matcher->evidence;
    bool touches = false, covers = false;
    matcher->matches.count = 0;
    for (size_t i = first_suspect_after(matcher, interval->start_ns - matcher->longest_lag_ns);
         i < evidence->suspects.count; i++) {
        Suspect *suspect = &evidence->suspects.items[i];
        const Trial *trial = &suspect->trial;
        if (trial->start_ns >= interval->end_ns)
            break;
        int64_t overlap =
            MIN_OF(trial->end_ns, interval->end_ns) - MAX_OF(trial->start_ns, interval->start_ns);
        touches |= overlap > 0;
        if ((double)overlap > COVERING_SHARE * (double)(trial->end_ns - trial->start_ns)) {
            add_match(matcher, suspect, interval->rank, false);
            covers |= suspect->kind != SUSPECT_ASIDE;
        } else if (overlap > -matcher->longest_lag_ns && interval->end_ns > trial->end_ns) {
            add_match(matcher, suspect, interval->rank, true);
        }
    }
    return covers ? IN_SUSPECTS : touches ? WHOLE_RUN : IN_CONTROL;
}

/* Trials that ran side by side lost the same stretch of time, so no more than the interval's length
 * is shared out. */
static void share_reading(Matcher *matcher, const Reading *reading, double length_ns)
{
    double suspects = 0, lost_ns = 0;
    array_each (const Match, match, matcher->matches) {
        suspects += !match->sighting.after;
        lost_ns += match->sighting.after ? 0 : match->suspect->lost_ns;
    }
    array_each (Match, match, matcher->matches) {
        Sighting *sighting = &match->sighting;
        double own_ns = match->suspect->lost_ns;
        sighting->reading = reading;
        sighting->event_share = (float)(1 / (suspects + sighting->after));
        sighting->time_share =
            (float)fmin(own_ns / fmin(lost_ns + (sighting->after ? own_ns : 0), length_ns), 1);
        if (match->suspect->kind != SUSPECT_ASIDE)
            array_push(match->suspect->sightings, *sighting);
    }
}

static Reading *create_reading(const Run *run, const CounterInterval *interval)
{
    Reading *reading = allocate(1, sizeof *reading + counter_count() * sizeof *reading->moved);
    reading->rank = interval->rank;
    reading->host = run_host_of(run, interval->rank);
    for (int counter = 0; counter < counter_count(); counter++)
        reading->moved[counter] = interval->moved[counter] < 0 ? NAN : interval->moved[counter];
    int64_t running_ns = interval->moved[counter_named("cpu_ns")];
    int64_t queued_ns = interval->moved[counter_named("run_queue_ns")];
    bool slept = interval->moved[counter_named("voluntary_switches")] > 0;
    if (running_ns >= 0 && queued_ns >= 0)
        *(slept ? &reading->asleep_ns : &reading->frozen_ns) =
            MAX_OF(interval->end_ns - interval->start_ns - running_ns - queued_ns, 0);
    return reading;
}

static void add_to_totals(Totals *totals, const CounterInterval *interval, const Reading *reading)
{
    totals->wall_ns += (double)(interval->end_ns - interval->start_ns);
    totals->asleep_ns += reading->asleep_ns;
    for (int counter = 0; counter < counter_count(); counter++)
        totals->moved[counter] += (double)MAX_OF(interval->moved[counter], 0);
}

static void match_interval(const CounterInterval *interval, void *context)
{
    Matcher *matcher = context;
    Evidence *evidence = matcher->evidence;
    RankEvidence *rank = &evidence->ranks[interval->rank];
    if (interval->end_ns > matcher->until_ns)
        return;
    for (int counter = 0; counter < counter_count(); counter++)
        evidence->available[counter] |= interval->moved[counter] >= 0;

    Reading *reading = create_reading(evidence->run, interval);
    Stretch stretch = find_matches(matcher, interval);
    add_to_totals(&rank->totals[WHOLE_RUN], interval, reading);
    if (stretch != WHOLE_RUN)
        add_to_totals(&rank->totals[stretch], interval, reading);
    if (stretch == IN_CONTROL)
        rank->longest_pause_ns = fmax(rank->longest_pause_ns, reading->asleep_ns);
    share_reading(matcher, reading, (double)(interval->end_ns - interval->start_ns));
    if (matcher->matches.count > 0)
        array_push(evidence->readings, reading);
    else
        free(reading);
}

bool evidence_collect(const Run *run, const SizeSummaries *sizes, Evidence *evidence, Error *error)
{
    *evidence =
        (Evidence){.run = run, .ranks = allocate(run->rank_info.count, sizeof(RankEvidence))};
    Matcher matcher = {.evidence = evidence, .until_ns = find_suspects(sizes, evidence)};
    for (int counter = 0; counter < counter_count(); counter++)
        matcher.longest_lag_ns = MAX_OF(matcher.longest_lag_ns, counter_at(counter)->lag_ns);
    matcher.latest_end_ns = allocate(evidence->suspects.count, sizeof(int64_t));
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < evidence->suspects.count; i++)
        matcher.latest_end_ns[i] = latest =
            MAX_OF(latest, evidence->suspects.items[i].trial.end_ns);

    bool ok = run_each_interval(run, counter_columns(), match_interval, &matcher, error);
    free(matcher.latest_end_ns);
    array_free(matcher.matches);
    return ok;
}

void evidence_free(Evidence *evidence)
{
    array_each (Suspect, suspect, evidence->suspects)
        array_free(suspect->sightings);
    array_each (Reading *, reading, evidence->readings)
        free(*reading);
    array_free(evidence->suspects);
    array_free(evidence->readings);
    free(evidence->ranks);
}

double evidence_on_rank(const Evidence *evidence, Stretch stretch, int rank, const char *column)
{
    return evidence->ranks[rank].totals[stretch].moved[counter_named(column)];
}

double evidence_on_host(const Evidence *evidence, Stretch stretch, int host, const char *column)
{
    int counter = counter_named(column);
    double total = 0;
    for (int rank = 0; rank < (int)evidence->run->rank_info.count; rank++)
        if (host == ANY_HOST || run_host_of(evidence->run, rank) == host)
            total += evidence->ranks[rank].totals[stretch].moved[counter];
    return total;
}

double evidence_total(const Evidence *evidence, Stretch stretch, const char *column)
{
    return evidence_on_host(evidence, stretch, ANY_HOST, column);
}

bool evidence_has(const Evidence *evidence, const char *column)
{
    return evidence->available[counter_named(column)];
}

bool evidence_is_usual(const Evidence *evidence, double events_in_control)
{
    return events_in_control >= fmax(evidence->ordinary_trials, FEWEST_USUAL_EVENTS);
}
