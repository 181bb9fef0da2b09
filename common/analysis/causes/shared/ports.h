/* What the causes share that go by the counters of a host's network ports. Such a cause is a table
 * of signals. A port also counts for storage and other jobs, so a signal says nothing about a run
 * whose payload took another path.
 *
 * A light share of foreign traffic cannot be told from the run's own. The kernel caches
 * hw_counters/ for 10 ms, so short stalls that close together may be mistaken for each other. */
#ifndef P2PBENCH_ANALYSIS_CAUSES_SHARED_PORTS_H
#define P2PBENCH_ANALYSIS_CAUSES_SHARED_PORTS_H

#include "analysis/causes/cause.h"
#include "analysis/evidence/fabric.h"
#include "analysis/evidence/path.h"

/* A list of them ends with one that has no column. */
typedef struct {
    const char *column; /* a host's counter: a count, or a time */
    const char *noun;   /* "retries": comes before " came to 3" */
    PayloadPath path;
    bool comes_with_time;     /* whether or not anything is sent */
    double count_for_a_stall; /* fewer do not explain one */

    /* With no stall a finding takes so much on one host, and so much of it for each packet that an
     * RDMA port sent or, for a time, as a share of the run. */
    double least, least_rate;
} PortSignal;

Judgement judge_ports(const Case *it, const Event *event, const PortSignal *signals);

Coverage ports_coverage(const Case *it, const PortSignal *signals);

/* Describes the blamed events and, with `also_steady`, the hosts on which a signal was high over
 * the whole run. Points at the hosts that counted, and returns the one that counted most, or
 * ANY_HOST if there is no finding. */
int describe_ports(const Case *it, const EventSet *blamed, const PortSignal *signals,
                   bool also_steady, Finding *finding);

/* Whether describe_ports would find such a host. */
bool ports_are_steadily_high(const Case *it, const PortSignal *signals);

#endif
