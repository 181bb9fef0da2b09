#include "analysis/evidence/matching.h"

#include <math.h>

#include "base/random.h"
#include "run/store/run_tables.h"
#include "system/probes/probes.h"

/* A reading that covers less of a trial only brushes it, and belongs to the one before or after.
 * At most three readings of a rank meet one trial, so one of them always covers this much. */
#define COVERING_SHARE 0.25

/* A time may fall short of the losses that it caused by this share. A sleep and its stall agree to
 * a percent or two, but the kernel counts some times in ticks. */
#define SHORTFALL_SHARE 0.05

/* The sample of a rank's readings: enough to show a burst that comes with FALSE_ALARM_RISK, and in
 * a small job as many more as fit in some megabytes. */
enum { FEWEST_SAMPLED = 20, MOST_SAMPLED = 1024, SAMPLED_IN_ALL = 16384 };

/* Counters are not read between trials that run back to back, so one reading may cover several
 * events. This is the part of a time in it that goes to one of them. */
typedef struct {
    double lost_ns;
    bool taken;      /* the same kind of time on another rank already matches this trial */
    double share_ns; /* the result */
} LossShare;

typedef struct {
    Event *event;
    bool after;     /* the interval only follows the trial */
    bool bystander; /* its rank had no part in the trial, so only the host's counters count */
    Reading *reading;
} Match;

typedef struct {
    Evidence *evidence;
    int64_t *latest_end_ns; /* of the events up to each; concurrent pairs' trials overlap */
    int64_t until_ns, longest_lag_ns;
    ARRAY(Match) matches; /* of the interval at hand */
    bool reads_host;      /* it has a host's counters */
    ARRAY(LossShare) shares;
    size_t sample_size;
    Random random;
} Matcher;

static size_t first_event_after(const Matcher *matcher, int64_t time_ns)
{
    size_t low = 0, high = matcher->evidence->events.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (matcher->latest_end_ns[middle] <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Only the counters of the ranks that took part, and of their hosts, bear on an event. */
static void add_match(Matcher *matcher, Event *event, int rank, bool after)
{
    const Run *run = matcher->evidence->run;
    bool takes_part = event->ranks.count == 0, shares_host = false;
    array_each (const int64_t, other, event->ranks) {
        takes_part |= *other == rank;
        shares_host |= run_host_of(run, (int)*other) == run_host_of(run, rank);
    }
    if (takes_part || (shares_host && (!event->call || matcher->reads_host)))
        array_push(matcher->matches, (Match){event, after, !takes_part, NULL});
}

/* A recorded rank reads its counters by its own timer, and may do so many times in a stall that it
 * does not wait for. */
static bool covers_event(const CounterInterval *interval, const Event *event, int64_t overlap)
{
    double least_ns = COVERING_SHARE * event_length_ns(event);
    return (double)overlap > least_ns || event->folded ||
           (event->call && overlap > 0 &&
            (double)(interval->end_ns - interval->start_ns) < least_ns);
}

/* Returns the set that the interval belongs to besides the whole run, or else WHOLE_RUN. */
static ReadingSet find_matches(Matcher *matcher, const CounterInterval *interval)
{
    const Evidence *evidence = matcher->evidence;
    bool touches = interval->folded == FOLDED_WITH_STALLS, covers = false;
    matcher->matches.count = 0;
    for (size_t i = first_event_after(matcher, interval->start_ns - matcher->longest_lag_ns);
         i < evidence->events.count; i++) {
        Event *event = &evidence->events.items[i];
        if (event->start_ns >= interval->end_ns)
            break;
        if (event->folded != (interval->folded != NOT_FOLDED) ||
            (event->folded && event->start_ns != interval->start_ns))
            continue;
        int64_t overlap =
            MIN_OF(event->end_ns, interval->end_ns) - MAX_OF(event->start_ns, interval->start_ns);
        touches |= overlap > 0 && event->kind != EVENT_SPIKE;
        if (covers_event(interval, event, overlap)) {
            add_match(matcher, event, interval->rank, false);
            covers |= !(event->kind & (EVENT_UNCOUNTED | EVENT_SPIKE));
        } else if (overlap > -matcher->longest_lag_ns && interval->end_ns > event->end_ns) {
            add_match(matcher, event, interval->rank, true);
        }
    }
    return covers ? IN_EVENTS : touches ? WHOLE_RUN : IN_CONTROL;
}

static Reading *create_reading(const Run *run, int rank)
{
    Reading *reading =
        allocate(1, sizeof *reading + (DERIVED_TIMES + counter_count()) * sizeof *reading->values);
    reading->rank = rank;
    reading->host = run_host_of(run, rank);
    for (int counter = -DERIVED_TIMES; counter < counter_count(); counter++)
        *reading_value(reading, counter) = NAN;
    return reading;
}

static Reading *read_interval(const Run *run, const CounterInterval *interval)
{
    Reading *whole = create_reading(run, interval->rank);
    for (int counter = 0; counter < counter_count(); counter++)
        if (interval->moved[counter] >= 0)
            *reading_value(whole, counter) = (float)interval->moved[counter];
    int64_t running_ns = interval->moved[counter_named("cpu_ns")];
    int64_t queued_ns = interval->moved[counter_named("run_queue_ns")];
    /* Waiting for an adapter's counters is our own doing. */
    int64_t own_ns = MAX_OF(interval->moved[counter_named("rdma_reading_ns")], 0);
    int64_t own_sleeps = MAX_OF(interval->moved[counter_named("rdma_reading_sleeps")], 0);
    bool slept = interval->moved[counter_named("voluntary_switches")] > own_sleeps;
    if (running_ns >= 0 && queued_ns >= 0)
        *reading_value(whole, slept ? TIME_ASLEEP : TIME_FROZEN) = (float)MAX_OF(
            interval->end_ns - interval->start_ns - running_ns - queued_ns - own_ns, 0);
    return whole;
}

/* Spikes come last. In each part, those that the interval covers come first, by their loss. */
static int compare_matches(const void *a, const void *b)
{
    const Match *first = a, *second = b;
    int order = ORDER_OF(first->event->kind == EVENT_SPIKE, second->event->kind == EVENT_SPIKE);
    order = order ? order : ORDER_OF(first->after, second->after);
    order = order ? order : ORDER_OF(first->event->lost_ns, second->event->lost_ns);
    return order ? order : ORDER_OF(first->event, second->event);
}

typedef struct {
    bool longest_first, skips_taken;
} Strategy;

/* Gives each trial in turn its whole loss, while the time lasts. Returns by how much that misses.
 */
static double deal(double time_ns, Strategy strategy, LossShare *shares, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        LossShare *share = &shares[strategy.longest_first ? count - 1 - i : i];
        bool gets = !(strategy.skips_taken && share->taken) &&
                    time_ns >= (1 - SHORTFALL_SHARE) * share->lost_ns;
        share->share_ns = gets ? share->lost_ns : 0;
        time_ns -= share->share_ns;
    }
    return fabs(time_ns);
}

/* The time may exceed the losses by more, since it also runs during ordinary trials. */
static bool adds_up(double time_ns, bool skips_taken, LossShare *shares, size_t count)
{
    Strategy up = {false, skips_taken}, down = {true, skips_taken};
    bool upwards = deal(time_ns, up, shares, count) < deal(time_ns, down, shares, count);
    return deal(time_ns, upwards ? up : down, shares, count) < NOTABLE_SHARE * time_ns;
}

/* A rank that slept for 100 ms, in a reading with stalls of 100 and 300 ms, caused the first and
 * had no part in the second. So `time_ns` goes to the trials whose losses add up to it, and marks
 * them as taken. If there are none, it is shared in proportion to the losses. The shares come in
 * ascending order of loss, and `length_ns` is the reading's. */
static void share_time(double time_ns, double length_ns, LossShare *shares, size_t count)
{
    double lost_ns = 0;
    for (size_t i = 0; i < count; i++)
        lost_ns += shares[i].lost_ns;
    /* Trials that ran side by side lost the same time. */
    lost_ns = fmin(lost_ns, length_ns);
    bool matched =
        time_ns < (1 - SHORTFALL_SHARE) * lost_ns &&
        (adds_up(time_ns, true, shares, count) || adds_up(time_ns, false, shares, count));
    for (LossShare *share = shares; share < shares + count; share++) {
        if (matched)
            share->taken |= share->share_ns > 0;
        else
            share->share_ns = time_ns * fmin(share->lost_ns / lost_ns, 1);
    }
}

/* The matches that share a reading's values among themselves: the spikes, or all the others. */
typedef struct {
    Match *matches;
    size_t count, covered;
    double lost_ns, span_ns; /* of those covered */
    bool of_spikes;
} MatchGroup;

/* Back to back, stalls get equal shares of a reading's counts. With barriers each keeps them all,
 * since a reading then covers two stalls only where its rank waited the first out in the barrier,
 * and halves would explain neither. Spikes differ too much in length for either, and go by loss. */
static double share_of(const Matcher *matcher, const MatchGroup *group, double lost_ns,
                       size_t sharers)
{
    if (group->of_spikes)
        return lost_ns / group->lost_ns;
    return matcher->evidence->run->work.back_to_back ? 1 / (double)sharers : 1;
}

/* A count comes in whole numbers, so where it is low the longest spikes get one each. */
static double count_for(const Matcher *matcher, const MatchGroup *group, const LossShare *share,
                        double count)
{
    double part = count * share_of(matcher, group, share->lost_ns, matcher->shares.count);
    double longer = (double)(&array_last(matcher->shares) - share);
    return group->of_spikes && longer + 1 <= count ? fmax(part, 1) : part;
}

static void share_value(Matcher *matcher, const MatchGroup *group, int counter, double value,
                        double length_ns)
{
    CounterKind kind = counter < 0 ? COUNTER_TIME : counter_at(counter)->kind;
    bool of_host = counter >= 0 && counter_scope(counter) == SCOPE_HOST;
    uint64_t bit = UINT64_C(1) << (DERIVED_TIMES + counter);
    Match *matches = group->matches;
    matcher->shares.count = 0;
    for (size_t i = 0; i < group->covered; i++)
        if (of_host || !matches[i].bystander)
            array_push(matcher->shares, (LossShare){matches[i].event->lost_ns,
                                                    matches[i].event->taken & bit, value});
    if (kind == COUNTER_TIME && matcher->shares.count > 1)
        share_time(value, length_ns, matcher->shares.items, matcher->shares.count);

    Match *match = matches;
    array_each (const LossShare, share, matcher->shares) {
        while (!of_host && match->bystander)
            match++;
        *reading_value(match->reading, counter) =
            (float)(kind == COUNTER_COUNT ? count_for(matcher, group, share, value)
                                          : share->share_ns);
        match++->event->taken |= share->taken ? bit : 0;
    }
    /* What was booked late belongs to the trial before, unless a slow one of its own claims it.
     * Of a count, each such trial claims one. Spikes are too many to tell whose it is. */
    if (counter < 0 || counter_at(counter)->lag_ns == 0 ||
        (group->covered > 0 && (kind != COUNTER_COUNT || group->of_spikes)))
        return;
    double left = fmax(value - (double)group->covered, 0);
    for (Match *late = matches + group->covered; late < matches + group->count; late++)
        if (of_host || !late->bystander)
            *reading_value(late->reading, counter) = (float)left;
}

static void share_spare_time(const Matcher *matcher, const MatchGroup *group, double length_ns)
{
    double spare_ns = fmax(length_ns - group->span_ns, 0);
    for (Match *match = group->matches; match < group->matches + group->count; match++)
        match->reading->spare_ns =
            (float)(match->after ? spare_ns
                                 : spare_ns * share_of(matcher, group, match->event->lost_ns,
                                                       group->covered));
}

static void join_group(MatchGroup *group, Match *match)
{
    group->matches = group->count++ ? group->matches : match;
    if (match->after)
        return;
    group->covered++;
    group->lost_ns += match->event->lost_ns;
    group->span_ns += event_length_ns(match->event);
}

/* Stalls have the first claim on a reading. Spikes beside them get only their part of it. */
static void share_reading(Matcher *matcher, Reading *whole, double length_ns)
{
    MatchGroup stalls = {0}, spikes = {.of_spikes = true};
    array_sort(matcher->matches, compare_matches);
    array_each (Match, match, matcher->matches) {
        join_group(match->event->kind == EVENT_SPIKE ? &spikes : &stalls, match);
        match->reading = create_reading(matcher->evidence->run, whole->rank);
        match->reading->after = match->after;
        match->reading->next = match->event->readings;
        match->event->readings = match->reading;
    }
    if (stalls.count > 0)
        share_spare_time(matcher, &stalls, length_ns);
    if (spikes.count > 0)
        share_spare_time(matcher, &spikes, length_ns - stalls.span_ns);
    double spikes_part = stalls.covered ? spikes.lost_ns / (spikes.lost_ns + stalls.lost_ns) : 1;
    for (int counter = -DERIVED_TIMES; counter < counter_count(); counter++) {
        double value = *reading_value(whole, counter);
        bool is_gauge = counter >= 0 && counter_at(counter)->kind == COUNTER_GAUGE;
        if (stalls.count > 0 && !isnan(value))
            share_value(matcher, &stalls, counter, value, length_ns);
        if (spikes.count > 0 && !isnan(value))
            share_value(matcher, &spikes, counter, is_gauge ? value : value * spikes_part,
                        length_ns);
    }
}

/* Makes one reading of the two latest, if they are one rank's. */
static void join_latest_readings(Event *event)
{
    Reading *latest = event->readings, *before = latest->next;
    if (!before || before->rank != latest->rank || before->after != latest->after)
        return;
    for (int counter = -DERIVED_TIMES; counter < counter_count(); counter++) {
        float *sum = reading_value(before, counter), more = *reading_value(latest, counter);
        bool is_gauge = counter >= 0 && counter_at(counter)->kind == COUNTER_GAUGE;
        if (!isnan(more))
            *sum = is_gauge || isnan(*sum) ? more : *sum + more;
    }
    event->readings = before;
    free(latest);
}

/* Reservoir sampling: Vitter's algorithm R. */
static void add_to_sample(Matcher *matcher, Totals *totals, const CounterInterval *interval)
{
    size_t place = totals->sample.count;
    if (place < matcher->sample_size)
        array_push(totals->sample, (SampledReading){0});
    else
        place = random_below(&matcher->random, totals->readings);
    if (place >= totals->sample.count)
        return;
    SampledReading *reading = &totals->sample.items[place];
    reading->wall_ns = (float)(interval->end_ns - interval->start_ns);
    for (int counter = 0; counter < counter_count(); counter++)
        reading->moved[counter] = (float)MAX_OF(interval->moved[counter], 0);
}

static void add_to_totals(Matcher *matcher, ReadingSet set, const CounterInterval *interval,
                          double asleep_ns)
{
    Totals *totals = &matcher->evidence->ranks[interval->rank].totals[set];
    totals->readings++;
    totals->wall_ns += (double)(interval->end_ns - interval->start_ns);
    totals->asleep_ns += asleep_ns;
    for (int counter = 0; counter < counter_count(); counter++)
        totals->moved[counter] += (double)MAX_OF(interval->moved[counter], 0);
    if (set >= IN_CONTROL)
        add_to_sample(matcher, totals, interval);
}

/* For a reading of the control: the last of the nested sets that holds it. */
static ReadingSet clearest_set(const Matcher *matcher)
{
    ReadingSet set = CLEAR_OF_SPIKES;
    array_each (const Match, match, matcher->matches) {
        if (match->event->kind != EVENT_SPIKE)
            return IN_CONTROL;
        set = match->after ? set : CLEAR_OF_STALLS;
    }
    return set;
}

static void match_interval(const CounterInterval *interval, void *context)
{
    Matcher *matcher = context;
    Evidence *evidence = matcher->evidence;
    RankEvidence *rank = &evidence->ranks[interval->rank];
    if (interval->end_ns > matcher->until_ns)
        return;
    matcher->reads_host = false;
    for (int counter = 0; counter < counter_count(); counter++) {
        rank->available[counter] |= interval->moved[counter] >= 0;
        evidence->available[counter] |= rank->available[counter];
        matcher->reads_host |=
            interval->moved[counter] >= 0 && counter_scope(counter) == SCOPE_HOST;
    }

    Reading *whole = read_interval(evidence->run, interval);
    double asleep_ns = reading_moved(whole, TIME_ASLEEP);
    ReadingSet set = find_matches(matcher, interval);
    add_to_totals(matcher, WHOLE_RUN, interval, asleep_ns);
    ReadingSet last = set == IN_CONTROL ? clearest_set(matcher) : set;
    for (ReadingSet each = MAX_OF(set, IN_EVENTS); each <= last; each++)
        add_to_totals(matcher, each, interval, asleep_ns);
    if (set == IN_CONTROL && interval->folded == NOT_FOLDED)
        rank->longest_pause_ns = fmax(rank->longest_pause_ns, asleep_ns);
    share_reading(matcher, whole, (double)(interval->end_ns - interval->start_ns));
    array_each (const Match, match, matcher->matches)
        if (match->event->call)
            join_latest_readings(match->event);
    free(whole);
}

bool match_readings(Evidence *evidence, int64_t until_ns, Error *error)
{
    Matcher matcher = {.evidence = evidence, .until_ns = until_ns, .random = {1}};
    size_t each = SAMPLED_IN_ALL / MAX_OF(evidence->run->rank_info.count, 1);
    matcher.sample_size = MIN_OF(MAX_OF(each, FEWEST_SAMPLED), MOST_SAMPLED);
    for (int counter = 0; counter < counter_count(); counter++)
        matcher.longest_lag_ns = MAX_OF(matcher.longest_lag_ns, counter_at(counter)->lag_ns);
    matcher.latest_end_ns = allocate(evidence->events.count, sizeof(int64_t));
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < evidence->events.count; i++)
        matcher.latest_end_ns[i] = latest = MAX_OF(latest, evidence->events.items[i].end_ns);

    bool ok = run_each_interval(evidence->run, counter_columns(), match_interval, &matcher, error);
    free(matcher.latest_end_ns);
    array_free(matcher.matches);
    array_free(matcher.shares);
    return ok;
}
