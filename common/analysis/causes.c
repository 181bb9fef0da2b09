#include "analysis/causes.h"

#include <math.h>

#include "analysis/explain.h"
#include "base/clock.h"

/* A scheduler shares a CPU out in slices of milliseconds; no wait for one lasts this long. */
#define LONGEST_SCHEDULING_DELAY_NS (100 * MILLISECOND)
/* Of any network within a site, and most between sites. */
#define LONGEST_ROUND_TRIP_NS (40 * MILLISECOND)
/* A rank that waits for a CPU this much of the time does not have a core to itself. */
#define CONTENDED_SHARE 0.25
/* Less than this in a whole run could be any daemon waking up once. */
#define LEAST_STEADY_LOSS_NS (20 * MILLISECOND)

static bool explains(const Suspect *suspect, double time_ns)
{
    return time_ns >= EXPLAINING_SHARE * suspect->lost_ns;
}

static double share(double part_ns, const TimeShares *shares)
{
    return shares->wall_ns > 0 ? part_ns / shares->wall_ns : 0;
}

/* Some libraries sleep whenever they wait, and then sleep is a symptom. */
static bool sleeps_when_healthy(const RankEvidence *rank)
{
    return share(rank->control.asleep_ns - (double)rank->longest_pause_ns, &rank->control) > 0.25;
}

static bool was_paused(const Evidence *evidence, const Suspect *suspect)
{
    return explains(suspect, (double)suspect->asleep.time_ns - suspect->moved[COUNTER_STEAL_NS]) &&
           !sleeps_when_healthy(&evidence->ranks[suspect->asleep.rank]);
}

static bool was_stolen(const Suspect *suspect)
{
    return explains(suspect, (double)MAX_OF(suspect->frozen.time_ns, suspect->asleep.time_ns)) &&
           explains(suspect, suspect->moved[COUNTER_STEAL_NS]);
}

static bool is_usual(const Evidence *evidence, double in_control)
{
    return in_control >= fmax(evidence->ordinary_trials, 8);
}

/* Ordinary trials may lose packets too, and recover at once or after a short timer. Then it takes a
 * connection that was stuck for the length of the stall. */
static bool lost_packets(const Evidence *evidence, const Suspect *suspect)
{
    if (lost_segments(suspect->moved) <= 0)
        return false;
    double in_control = lost_segments(evidence->in_control);
    if (evidence->available[COUNTER_TCP_LOSS_PROBES]) {
        if (timer_expiries(suspect->moved) == 0)
            return false;
        in_control = fmin(in_control, timer_expiries(evidence->in_control));
    }
    return !is_usual(evidence, in_control) ||
           explains(suspect, (double)suspect->unacknowledged.time_ns);
}

static bool was_throttled(const Suspect *suspect)
{
    int64_t held_ns = MAX_OF(suspect->queued.time_ns, suspect->frozen.time_ns);
    return suspect->moved[COUNTER_THROTTLED_PERIODS] > 0 && explains(suspect, (double)held_ns);
}

/* ACKs are delayed on every quiet connection. That stops a sender only under Nagle's algorithm. */
static bool waited_for_ack(const Suspect *suspect)
{
    return suspect->moved[COUNTER_DELAYED_ACKS] > 0 && suspect->moved[COUNTER_NAGLE_BYTES] > 0 &&
           suspect->lost_ns > 20 * MILLISECOND;
}

/* Where ranks outnumber cores they queue in every trial, whatever it is that they wait for. */
static bool was_crowded_out(const Evidence *evidence, const Suspect *suspect)
{
    const TimeShares *control = &evidence->ranks[suspect->queued.rank].control;
    bool unusual = control->wall_ns > 0 && share(control->queued_ns, control) < CONTENDED_SHARE;
    return explains(suspect, (double)suspect->queued.time_ns) &&
           (unusual || suspect->lost_ns < LONGEST_SCHEDULING_DELAY_NS);
}

/* Causes that account for the lost time by measure come before those that only coincide with it,
 * so that a sleep on a lossy network is still a sleep. */
static Cause cause_of(const Run *run, const Evidence *evidence, const Suspect *suspect)
{
    bool paused = was_paused(evidence, suspect);
    if (paused && suspect->sleepers < run->ranks)
        return CAUSE_PAUSED_RANK;
    if (was_stolen(suspect))
        return CAUSE_CPU_STEAL;
    if (lost_packets(evidence, suspect))
        return CAUSE_TCP_RETRANSMISSION;
    if (suspect->moved[COUNTER_RDMA_RETRIES] > 0 &&
        !is_usual(evidence, evidence->in_control[COUNTER_RDMA_RETRIES]))
        return CAUSE_RDMA_RETRY;
    if (was_throttled(suspect))
        return CAUSE_CPU_THROTTLING;
    if (suspect->trial == run->trials.items && suspect->moved[COUNTER_CONNECTIONS] > 0)
        return CAUSE_FIRST_CONTACT;
    if (paused)
        return CAUSE_PAUSED_RANK;
    if (waited_for_ack(suspect))
        return CAUSE_DELAYED_ACK;
    return was_crowded_out(evidence, suspect) ? CAUSE_CPU_CONTENTION : CAUSE_UNEXPLAINED;
}

typedef struct {
    const Run *run;
    const Evidence *evidence;
    Findings *findings;
    Tally tallies[CAUSE_KINDS];
} Diagnosis;

static void point_at(const Diagnosis *diagnosis, Finding *finding, int rank)
{
    array_push(finding->ranks, rank);
    array_push(finding->hosts, run_host_of(diagnosis->run, rank));
}

static Holdup holdup_for(Cause cause, const Suspect *suspect)
{
    switch (cause) {
    case CAUSE_PAUSED_RANK:
        return suspect->asleep;
    case CAUSE_CPU_STEAL:
        return suspect->frozen.time_ns > suspect->asleep.time_ns ? suspect->frozen
                                                                 : suspect->asleep;
    case CAUSE_CPU_THROTTLING:
        return suspect->frozen.time_ns > suspect->queued.time_ns ? suspect->frozen
                                                                 : suspect->queued;
    case CAUSE_CPU_CONTENTION:
        return suspect->queued;
    default:
        return (Holdup){NO_RANK, 0};
    }
}

static void charge(Diagnosis *diagnosis, Cause cause, const Suspect *suspect)
{
    Finding *finding = findings_for(diagnosis->findings, cause);
    Tally *tally = &diagnosis->tallies[cause];
    Holdup holdup = holdup_for(cause, suspect);
    finding->stalls += suspect->kind == SUSPECT_STALL;
    finding->lost_ns += suspect->lost_ns;
    array_push(finding->sizes, suspect->trial->bytes);
    if (holdup.rank != NO_RANK)
        point_at(diagnosis, finding, holdup.rank);
    else
        array_push(finding->hosts, run_host_of(diagnosis->run, suspect->trial->slowest_rank));

    tally->trials++;
    tally->held_ns += (double)holdup.time_ns;
    tally->lost_ns += suspect->lost_ns;
    for (int counter = 0; counter < COUNTER_KINDS; counter++)
        tally->moved[counter] += suspect->moved[counter];
}

static void charge_stalls(Diagnosis *diagnosis, const PairTimes *pairs)
{
    array_each (const Suspect, suspect, diagnosis->evidence->suspects) {
        const PairTime *pair = pairs_find(pairs, suspect->trial->bytes, suspect->trial->pair);
        Cause cause = cause_of(diagnosis->run, diagnosis->evidence, suspect);
        bool weak = cause == CAUSE_UNEXPLAINED || cause == CAUSE_CPU_CONTENTION;
        if (suspect->kind == SUSPECT_STALL
                ? !(weak && pair && pair->slow)
                : suspect->kind == SUSPECT_FIRST && cause == CAUSE_FIRST_CONTACT)
            charge(diagnosis, cause, suspect);
    }
}

/* With no healthy base nothing counts as a stall, but a timer in most of a size's trials still
 * accounts for its slowness; and if nothing does, that is worth knowing too. */
static void charge_idle_trials(Diagnosis *diagnosis, const SizeSummaries *sizes, Cause cause)
{
    double *counts = allocate(sizes->count, sizeof *counts);
    ARRAY(const Suspect *) matches = {0};
    array_each (const Suspect, suspect, diagnosis->evidence->suspects) {
        if (suspect->kind == SUSPECT_IDLE &&
            cause_of(diagnosis->run, diagnosis->evidence, suspect) == cause) {
            counts[sizes_find(sizes, suspect->trial->bytes) - sizes->items]++;
            array_push(matches, suspect);
        }
    }
    array_each (const Suspect *, match, matches) {
        const SizeSummary *size = sizes_find(sizes, (*match)->trial->bytes);
        if (2 * counts[size - sizes->items] > size->trials &&
            (cause != CAUSE_UNEXPLAINED || (*match)->lost_ns > LONGEST_ROUND_TRIP_NS))
            charge(diagnosis, cause, *match);
    }
    array_free(matches);
    free(counts);
}

static void charge_rank(Diagnosis *diagnosis, Cause cause, int rank, double lost_ns)
{
    point_at(diagnosis, findings_for(diagnosis->findings, cause), rank);
    Tally *tally = &diagnosis->tallies[cause];
    if (tally->steady_ranks++ == 0 || lost_ns > tally->steady_ns) {
        tally->steady_ns = lost_ns;
        tally->steady_rank = rank;
    }
}

/* Short frequent delays, and pauses that fall into a barrier, slow a job without stalling a trial.
 */
static void charge_steady_losses(Diagnosis *diagnosis, int rank)
{
    const Run *run = diagnosis->run;
    const RankEvidence *own = &diagnosis->evidence->ranks[rank];
    double queued_ns = own->all.queued_ns, pause_ns = (double)own->longest_pause_ns;
    if (queued_ns > LEAST_STEADY_LOSS_NS && share(queued_ns, &own->all) > CONTENDED_SHARE)
        charge_rank(diagnosis,
                    own->throttled_periods > 0 ? CAUSE_CPU_THROTTLING : CAUSE_CPU_CONTENTION, rank,
                    queued_ns);
    if (pause_ns - diagnosis->evidence->in_control[COUNTER_STEAL_NS] >
            fmax((double)run->stall_rule.floor_ns, LONGEST_SCHEDULING_DELAY_NS) &&
        !sleeps_when_healthy(own))
        charge_rank(diagnosis, CAUSE_PAUSED_RANK, rank, pause_ns);
}

/* Launchers keep a nearly idle local socket in every job, so it takes the payload's own volume. */
static void check_local_tcp(Diagnosis *diagnosis)
{
    const Run *run = diagnosis->run;
    const double least_header_bytes = 8, least_total_bytes = 1024;
    double messages = run->work.swept_messages + run->work.fixed_messages, expected = 0, seen = 0;
    array_each (const Trial, trial, run->trials)
        if (trial->experiment == MAIN_EXPERIMENT && messages > 0)
            expected += run->work.within_host_messages *
                        (workload_bytes(&run->work, trial->bytes) / messages + least_header_bytes);
    for (int rank = 0; rank < run->ranks; rank++)
        seen += diagnosis->evidence->ranks[rank].local_tcp_bytes;
    if (expected == 0 || seen < fmax(expected / 2, least_total_bytes))
        return;
    for (int rank = 0; rank < run->ranks; rank++)
        if (diagnosis->evidence->ranks[rank].local_tcp_bytes > 0)
            point_at(diagnosis, findings_for(diagnosis->findings, CAUSE_TCP_WITHIN_HOST), rank);
    diagnosis->tallies[CAUSE_TCP_WITHIN_HOST].local_tcp_bytes = seen;
}

/* Setting up a job connects some ranks before any trial can. Whoever turns warm-up off wants to
 * see that cost, so tell them where it went. */
static void check_first_barrier(Diagnosis *diagnosis)
{
    const Timing *timing = &diagnosis->run->timing;
    if (text_equal(settings_get(&diagnosis->run->options, "warmup"), "0") &&
        timing->first_barrier_connections > 0 &&
        timing->first_barrier_ns / 3 > timing->later_barrier_ns)
        findings_for(diagnosis->findings, CAUSE_FIRST_CONTACT);
}

/* Where the resent segments were bound says more than where the wait ended, which in a ping-pong is
 * always at the first rank. */
static void locate_loss(const Diagnosis *diagnosis, Finding *finding)
{
    const double *lost = diagnosis->evidence->lost_towards;
    double most = 0;
    for (size_t host = 0; host < diagnosis->run->hosts.count; host++)
        most = fmax(most, lost[host]);
    if (most == 0)
        return;
    finding->hosts.count = 0;
    for (size_t host = 0; host < diagnosis->run->hosts.count; host++)
        if (lost[host] >= most / 5)
            array_push(finding->hosts, (int64_t)host);
}

void causes_add_findings(const Run *run, const SizeSummaries *sizes, const PairTimes *pairs,
                         const Evidence *evidence, Findings *findings)
{
    Diagnosis diagnosis = {.run = run, .evidence = evidence, .findings = findings};
    charge_stalls(&diagnosis, pairs);
    charge_idle_trials(&diagnosis, sizes, CAUSE_TCP_RETRANSMISSION);
    charge_idle_trials(&diagnosis, sizes, CAUSE_DELAYED_ACK);
    charge_idle_trials(&diagnosis, sizes, CAUSE_UNEXPLAINED);
    for (int rank = 0; rank < run->ranks; rank++)
        charge_steady_losses(&diagnosis, rank);
    check_local_tcp(&diagnosis);
    check_first_barrier(&diagnosis);

    array_each (Finding, finding, *findings) {
        if (finding->summary)
            continue;
        if (finding->cause == CAUSE_TCP_RETRANSMISSION)
            locate_loss(&diagnosis, finding);
        /* A rank that queues while it only polls loses nothing, so that cost is unknown. */
        if (finding->cause != CAUSE_CPU_CONTENTION)
            finding->lost_ns += diagnosis.tallies[finding->cause].steady_ns;
        explain_finding(run, evidence, &diagnosis.tallies[finding->cause], finding);
    }
}
