#include "analysis/holdups.h"
#include "probes/probes.h"

static double queued_for(const Case *it, const Suspect *suspect, const Reading *reading)
{
    (void)it, (void)suspect;
    return reading_moved(reading, counter_named("run_queue_ns"));
}

/* Where ranks outnumber cores they queue in every trial, whatever it is that they wait for. */
static Judgement judge(const Case *it, const Suspect *suspect)
{
    Judgement queueing = judge_holdup(it, suspect, queued_for);
    if (queueing.standing < EXPLAINS)
        return queueing;
    bool unusual = it->evidence->ranks[queueing.rank].totals[IN_CONTROL].wall_ns > 0 &&
                   queued_share(it->evidence, IN_CONTROL, queueing.rank) < CONTENDED_SHARE;
    queueing.standing =
        unusual || suspect->lost_ns < LONGEST_SCHEDULING_DELAY_NS ? MAY_EXPLAIN : SEEN;
    return queueing;
}

/* A rank that queues while it only polls loses nothing, so steady queueing adds no cost. */
static void describe(const Case *it, const Charges *charges, Finding *finding)
{
    describe_queueing(it, charges, false, finding);
}

const Cause cpu_contention_cause = {
    .name = "cpu-contention",
    .summary = "Ranks had to wait for a CPU.",
    .advice = "Run at most one rank a core, bound to it (mpirun --bind-to core, or --bind), and "
              "look for other busy processes on these hosts.",
    .noun = "CPU contention",
    .priority = PRIORITY_COINCIDES,
    .judge = judge,
    .describe = describe,
};
