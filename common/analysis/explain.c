#include "analysis/explain.h"

#include <math.h>

#include "base/units.h"

typedef struct {
    const Run *run;
    const Evidence *evidence;
    const Tally *tally;
    char **text;
} Case;

static Phrase slow_trials(const Case *it)
{
    return format_count(it->tally->trials, "slow trial");
}

static void name_resenders(const Case *it)
{
    const Run *run = it->run;
    double *resent = allocate(run->hosts.count, sizeof *resent), total = 0;
    for (int rank = 0; rank < run->ranks; rank++) {
        double count = fmax(it->evidence->ranks[rank].stall_retransmits, 0);
        resent[run_host_of(run, rank)] += count;
        total += count;
    }
    int named = 0;
    for (size_t host = 0; host < run->hosts.count; host++)
        if (resent[host] > 0 && resent[host] >= total / 10)
            text_append(it->text, "%s%s %.0f", named++ ? ", " : " Resent by ",
                        run->hosts.items[host], resent[host]);
    text_append(it->text, "%s", named ? "." : "");
    free(resent);
}

static void show_retransmissions(const Case *it)
{
    const Evidence *evidence = it->evidence;
    text_append(it->text, "Segments were resent around %s, %.0f in all", slow_trials(it).text,
                fmax(lost_segments(evidence->in_suspects), 1));
    if (evidence->available[COUNTER_TCP_LOSS_PROBES])
        text_append(it->text, ", and a retransmission timer ran out %s",
                    format_count((int64_t)timer_expiries(evidence->in_suspects), "time").text);
    text_append(it->text, ". Away from slow trials: %.0f resent",
                fmax(lost_segments(evidence->in_control), 0));
    if (evidence->available[COUNTER_TCP_LOSS_PROBES])
        text_append(it->text, ", %s",
                    format_count((int64_t)timer_expiries(evidence->in_control), "timer").text);
    text_append(it->text, ".");
    name_resenders(it);
}

static void show_rdma_retries(const Case *it)
{
    text_append(it->text,
                "The adapters' retry counters rose by %.0f around %s, and by %.0f away "
                "from slow trials.",
                it->evidence->in_suspects[COUNTER_RDMA_RETRIES], slow_trials(it).text,
                it->evidence->in_control[COUNTER_RDMA_RETRIES]);
}

static void show_holdups(const Case *it, const char *how)
{
    const Tally *tally = it->tally;
    if (tally->trials > 0)
        text_append(it->text, "%s lost %s while a rank %s for %s.", slow_trials(it).text,
                    format_duration(tally->lost_ns).text, how,
                    format_duration(tally->held_ns).text);
}

static void show_queueing(const Case *it)
{
    const Tally *tally = it->tally;
    show_holdups(it, "waited for a CPU");
    if (tally->steady_ranks == 0)
        return;
    const TimeShares *shares = &it->evidence->ranks[tally->steady_rank].all;
    text_append(it->text,
                "%s%s spent over a quarter of the run in the run queue; rank %d spent "
                "%.0f %% there.",
                *it->text ? " " : "", format_count(tally->steady_ranks, "rank").text,
                tally->steady_rank, 100 * shares->queued_ns / shares->wall_ns);
}

static void show_throttling(const Case *it)
{
    double periods = 0;
    for (int rank = 0; rank < it->run->ranks; rank++)
        periods = fmax(periods, it->evidence->ranks[rank].throttled_periods);
    show_queueing(it);
    text_append(it->text, " The cgroup's nr_throttled rose by %.0f.", periods);
}

static void show_pauses(const Case *it)
{
    const Tally *tally = it->tally;
    show_holdups(it, "gave up the CPU and was neither running nor runnable");
    if (tally->steady_ranks > 0)
        text_append(it->text, "%sRank %d was asleep for %s outside any slow trial.",
                    *it->text ? " " : "", tally->steady_rank,
                    format_duration(tally->steady_ns).text);
}

static void show_steal(const Case *it)
{
    show_holdups(it, "was neither running nor in the run queue");
    text_append(it->text, " The host's steal time rose to match.");
}

static void show_delayed_acks(const Case *it)
{
    text_append(it->text,
                "DelayedACKs rose by %.0f around %s, whose data left on sockets without "
                "TCP_NODELAY. No loss accounts for them.",
                it->evidence->in_suspects[COUNTER_DELAYED_ACKS], slow_trials(it).text);
}

static void show_first_contact(const Case *it)
{
    const Timing *timing = &it->run->timing;
    if (it->tally->trials > 0)
        text_append(it->text, "Connections were opened during the first trial, which lost %s.",
                    format_duration(it->tally->lost_ns).text);
    else
        text_append(it->text,
                    "Start-up paid for it before the first trial: the job's first barrier "
                    "opened connections and took %s, a later one %s.",
                    format_duration((double)timing->first_barrier_ns).text,
                    format_duration((double)timing->later_barrier_ns).text);
}

static void show_local_tcp(const Case *it)
{
    text_append(it->text, "Ranks sent %s over TCP connections that end on their own host.",
                format_amount(it->tally->local_tcp_bytes).text);
}

static void show_what_is_ruled_out(const Case *it)
{
    enum { RULED_OUT, DOUBTFUL, UNKNOWN, STANDINGS };
    static const char *const leads[STANDINGS] = {
        " Ruled out: ", " Seen, but not enough to blame: ", " Counters unavailable for: "};
    const double *moved = it->tally->moved;
    const struct {
        const char *cause;
        Counter counter;
        bool seen;
    } checks[] = {
        {"TCP retransmission", COUNTER_RETRANSMITS, lost_segments(moved) > 0},
        {"delayed ACKs", COUNTER_DELAYED_ACKS, false},
        {"RDMA retries", COUNTER_RDMA_RETRIES, moved[COUNTER_RDMA_RETRIES] > 0},
        {"CPU throttling", COUNTER_THROTTLED_PERIODS, moved[COUNTER_THROTTLED_PERIODS] > 0},
        {"CPU steal", COUNTER_STEAL_NS, moved[COUNTER_STEAL_NS] > it->tally->lost_ns / 4},
        {"a paused rank", COUNTER_RUN_QUEUE_NS, false},
        {"CPU contention", COUNTER_RUN_QUEUE_NS,
         moved[COUNTER_RUN_QUEUE_NS] > it->tally->lost_ns / 4},
    };
    text_append(it->text, "No counter accounts for %s.", slow_trials(it).text);
    for (int standing = 0; standing < STANDINGS; standing++) {
        int listed = 0;
        for (size_t i = 0; i < COUNT_OF(checks); i++) {
            bool available = it->evidence->available[checks[i].counter];
            if (standing == (!available ? UNKNOWN : checks[i].seen ? DOUBTFUL : RULED_OUT))
                text_append(it->text, "%s%s", listed++ ? ", " : leads[standing], checks[i].cause);
        }
        text_append(it->text, "%s", listed ? "." : "");
    }
}

static const struct {
    const char *summary;
    void (*show_evidence)(const Case *);
    const char *advice;
} explanations[CAUSE_KINDS] = {
    [CAUSE_TCP_RETRANSMISSION] =
        {"Packets were lost, and TCP waited for a timer before it resent them.",
         show_retransmissions,
         "Look for drops on the switch ports and network cards towards these hosts (ethtool -S). "
         "--isolate shows whether bursts cause them; if so, deepen the queue or turn on flow "
         "control. A lower rto_min on the route (ip route change ... rto_min 5ms) shortens each "
         "wait."},
    [CAUSE_RDMA_RETRY] = {"The RDMA adapters had to send packets again.", show_rdma_retries,
                          "Check the ports' error counters and cables and, on RoCE, that flow "
                          "control is on along the whole path. pair_matrix finds a bad link."},
    [CAUSE_CPU_THROTTLING] = {"A cgroup's CPU quota stopped the ranks.", show_throttling,
                              "A polling rank uses a whole CPU. Raise the job's or container's CPU "
                              "limit to one for each rank, or use a cpuset in place of a quota."},
    [CAUSE_PAUSED_RANK] = {"A rank was stopped or asleep.", show_pauses,
                           "Look for what blocks this rank: a debugger or SIGSTOP, a preloaded "
                           "tool, file I/O or swapping. The network is not at fault."},
    [CAUSE_CPU_STEAL] = {"The hypervisor took the CPU away from this virtual machine.", show_steal,
                         "Use dedicated or bare-metal hosts, or repeat the run at a quieter time."},
    [CAUSE_DELAYED_ACK] = {"Nagle's algorithm held small messages back until a delayed ACK came.",
                           show_delayed_acks,
                           "Turn Nagle's algorithm off: --mca btl_tcp_use_nagle 0 in Open MPI, "
                           "UCX_TCP_NODELAY=y in UCX."},
    [CAUSE_CPU_CONTENTION] = {"Ranks had to wait for a CPU.", show_queueing,
                              "Run at most one rank a core, bound to it (mpirun --bind-to core, or "
                              "--bind), and look for other busy processes on these hosts."},
    [CAUSE_FIRST_CONTACT] =
        {"The first message to a peer had to open a connection.", show_first_contact,
         "This is paid once for each peer. Leave warm-up on (-w) to keep it out "
         "of the results."},
    [CAUSE_TCP_WITHIN_HOST] = {"Messages within a host went through TCP, not shared memory.",
                               show_local_tcp,
                               "Allow shared memory: --mca btl self,vader,tcp in Open MPI 4 "
                               "(self,sm,tcp in 5), or sm in UCX_TLS. Containers need a common "
                               "/dev/shm."},
    [CAUSE_UNEXPLAINED] =
        {"Trials were slow for a reason that the counters do not show.", show_what_is_ruled_out,
         "Add --per-message to see which message was late and who held it up, and "
         "--isolate to narrow the pattern down."},
};

void explain_finding(const Run *run, const Evidence *evidence, const Tally *tally, Finding *finding)
{
    finding->summary = text_copy(explanations[finding->cause].summary);
    finding->advice = text_copy(explanations[finding->cause].advice);
    explanations[finding->cause].show_evidence(&(Case){run, evidence, tally, &finding->evidence});
}
