#include <math.h>

#include "analysis/causes/shared/ports.h"
#include "base/clock.h"

/* One mark slows a sender only a little, and any busy link gets a few. HPE's guide to Slingshot's
 * counters has pauses matter from a tenth of the time. */
static const PortSignal signals[] = {
    {"rdma_congestion_marks", "congestion marks", PATH_FABRIC, .count_for_a_stall = 10,
     .least = 100, .least_rate = 0.01},
    {"rdma_waiting_ns", "waiting for flow control", PATH_FABRIC, .least = MILLISECOND,
     .least_rate = 0.1},
    {0},
};

static const char *const advice[FABRICS] = {
    [FABRIC_INFINIBAND] = "Follow PortXmitWait from these hosts through the switches "
                          "(ibqueryerrors) to where it ends, and see that adaptive routing is on",
    [FABRIC_ETHERNET] =
        "See which way the pauses go (ethtool -S). Those that a host sends mean that its memory or "
        "PCIe cannot keep up. Otherwise look at the switches' queues, their ECN thresholds and "
        "their pause counters, and at how evenly flows are spread over the uplinks",
    [FABRIC_OMNI_PATH] = "Find the congested ports with opatop",
    [FABRIC_SLINGSHOT] = "hni_tx_paused means that the switch holds a host back, and hni_rx_paused "
                         "that the host's memory or PCIe cannot keep up",
};

/* On Ethernet flow control shows only in the interface's statistics, which a driver may lack. */
static bool misses_pauses(const Case *it)
{
    return !evidence_has_on_all_hosts(it->evidence, "rdma_waiting_ns") &&
           payload_path(it->evidence) == PATH_FABRIC &&
           fabric_of(it->evidence, 0) == FABRIC_ETHERNET;
}

static Judgement judge(const Case *it, const Event *event)
{
    Judgement judgement = judge_ports(it, event, signals);
    bool unknown = judgement.support == RULED_OUT && event->host_count > 1 && misses_pauses(it);
    return unknown ? judged(UNKNOWN) : judgement;
}

static Coverage coverage(const Case *it)
{
    Coverage ports = ports_coverage(it, signals);
    return ports.kind == CHECKED
               ? checked_if(!misses_pauses(it), "the ports do not tell of pause frames")
               : ports;
}

/* Where several hosts send to one, flow control must hold them back on the best of fabrics. */
static bool asks_for_congestion(const Run *run)
{
    double most_sends = 0, most_receives = 0;
    array_each (const RankInfo, rank, run->rank_info) {
        most_sends = fmax(most_sends, (double)rank->swept_sends);
        most_receives = fmax(most_receives, (double)rank->swept_receives);
    }
    return run->hosts.count > 2 && most_sends > 0 && most_receives >= 2 * most_sends;
}

static void describe(const Case *it, const EventSet *blamed, Finding *finding)
{
    int host = describe_ports(it, blamed, signals, !asks_for_congestion(it->run), finding);
    if (host == ANY_HOST)
        return;
    const char *own = advice[fabric_of(it->evidence, host)];
    if (own)
        finding_advise(finding, "%s", own);
}

const Cause rdma_congestion_cause = {
    .name = "rdma-congestion",
    .summary = "The fabric or a receiver was congested, and held the senders back.",
    .advice = ADVICE({"Send fewer messages at once", .option = "in-flight", .argument = "1"},
                     {.words = "Run again with fewer ranks a host, or when the fabric is quiet, to "
                               "tell this run's load from that of other jobs"}),
    .noun = "RDMA congestion",
    .priority = PRIORITY_COINCIDES,
    .also_takes = EVENT_SPIKE,
    .judge = judge,
    .topic = "RDMA congestion",
    .coverage = coverage,
    .describe = describe,
};
