#include "analysis/findings.h"

const char *cause_name(Cause cause)
{
    static const char *const names[CAUSE_KINDS] = {
        [CAUSE_TCP_RETRANSMISSION] = "tcp-retransmission",
        [CAUSE_RDMA_RETRY] = "rdma-retry",
        [CAUSE_CPU_THROTTLING] = "cpu-throttling",
        [CAUSE_PAUSED_RANK] = "paused-rank",
        [CAUSE_CPU_STEAL] = "cpu-steal",
        [CAUSE_DELAYED_ACK] = "delayed-ack",
        [CAUSE_CPU_CONTENTION] = "cpu-contention",
        [CAUSE_FIRST_CONTACT] = "first-contact",
        [CAUSE_SLOW_HOST] = "slow-host",
        [CAUSE_SLOW_LINK] = "slow-link",
        [CAUSE_TCP_WITHIN_HOST] = "tcp-within-host",
        [CAUSE_PROTOCOL_SWITCH] = "protocol-switch",
        [CAUSE_SIZE_ANOMALY] = "size-anomaly",
        [CAUSE_UNBOUND_RANKS] = "unbound-ranks",
        [CAUSE_SHARED_CORE] = "shared-core",
        [CAUSE_SHARED_GPU] = "shared-gpu",
        [CAUSE_REMOTE_NUMA] = "remote-numa",
        [CAUSE_UNEXPLAINED] = "unexplained",
    };
    return names[cause];
}

const Finding *findings_find(const Findings *findings, Cause cause)
{
    array_each (const Finding, finding, *findings)
        if (finding->cause == cause)
            return finding;
    return NULL;
}

Finding *findings_for(Findings *findings, Cause cause)
{
    const Finding *known = findings_find(findings, cause);
    if (known)
        return findings->items + (known - findings->items);
    array_push(*findings, (Finding){.cause = cause});
    return &array_last(*findings);
}

static int compare_costs(const void *a, const void *b)
{
    const Finding *first = a, *second = b;
    int order = ORDER_OF(second->lost_ns, first->lost_ns);
    return order ? order : ORDER_OF(first->cause, second->cause);
}

void findings_finish(Findings *findings)
{
    array_each (Finding, finding, *findings) {
        integers_make_set(&finding->sizes);
        integers_make_set(&finding->ranks);
        integers_make_set(&finding->hosts);
    }
    array_sort(*findings, compare_costs);
}

void findings_free(Findings *findings)
{
    array_each (Finding, finding, *findings) {
        array_free(finding->sizes);
        array_free(finding->ranks);
        array_free(finding->hosts);
        free(finding->summary);
        free(finding->evidence);
        free(finding->advice);
    }
    array_free(*findings);
}
