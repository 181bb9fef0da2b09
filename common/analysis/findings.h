/* What is wrong, where, how we know, and what to try. */
#ifndef P2PBENCH_ANALYSIS_FINDINGS_H
#define P2PBENCH_ANALYSIS_FINDINGS_H

#include "base/text.h"

/* Findings of equal or unknown cost are listed in this order. */
typedef enum {
    CAUSE_TCP_RETRANSMISSION,
    CAUSE_RDMA_RETRY,
    CAUSE_CPU_THROTTLING,
    CAUSE_PAUSED_RANK,
    CAUSE_CPU_STEAL,
    CAUSE_DELAYED_ACK,

    CAUSE_FIRST_CONTACT,
    CAUSE_SLOW_HOST,
    CAUSE_SLOW_LINK,
    CAUSE_TCP_WITHIN_HOST,
    CAUSE_PROTOCOL_SWITCH,
    CAUSE_SIZE_ANOMALY,
    CAUSE_CPU_CONTENTION,
    CAUSE_UNBOUND_RANKS,
    CAUSE_SHARED_CORE,
    CAUSE_SHARED_GPU,
    CAUSE_REMOTE_NUMA,
    CAUSE_UNEXPLAINED,
    CAUSE_KINDS
} Cause;

typedef struct {
    Cause cause;
    Integers sizes, ranks, hosts;      /* ascending sets; hosts are places in Run.hosts */
    char *summary, *evidence, *advice; /* sentences */
    int64_t stalls;                    /* the stalled trials that it explains */
    double lost_ns;                    /* roughly what it cost the run; 0 if that is unknown */
} Finding;

typedef ARRAY(Finding) Findings;

const char *cause_name(Cause cause); /* "tcp-retransmission" */

/* The one finding for a cause, made on first use. Valid until the next call. */
Finding *findings_for(Findings *findings, Cause cause);
const Finding *findings_find(const Findings *findings, Cause cause); /* or NULL */

/* Turns the lists into sets and puts the costliest finding first. */
void findings_finish(Findings *findings);
void findings_free(Findings *findings);

#endif
