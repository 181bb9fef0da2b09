#include "analysis/cause.h"
#include "probes/probes.h"

/* Whether a reading shows retries that its host does not have in ordinary trials. */
static bool singles_out(const Case *it, const Reading *reading)
{
    return reading_moved(reading, counter_named("rdma_retries")) >= EXPLAINING_EVENTS &&
           !evidence_is_usual(it->evidence, evidence_on_host(it->evidence, IN_CONTROL,
                                                             reading->host, "rdma_retries"));
}

static Judgement judge(const Case *it, const Suspect *suspect)
{
    readings_each (reading, suspect)
        if (singles_out(it, reading))
            return judged(EXPLAINS);
    bool seen = suspect_moved(suspect, ANY_HOST, "rdma_retries") > 0;
    return unless_blind(judged(seen ? SEEN : RULED_OUT), suspect, "rdma_retries");
}

static void describe(const Case *it, const Charges *charges, Finding *finding)
{
    if (charges->suspects.count == 0)
        return;
    finding->hosts.count = 0; /* those that retried, in place of those that waited */
    array_each (const Suspect *, suspect, charges->suspects)
        readings_each (reading, *suspect)
            if (singles_out(it, reading))
                array_push(finding->hosts, reading->host);
    finding_say(finding,
                "The adapters' retry counters rose by %.0f around %s, and by %.0f away from "
                "slow trials.",
                evidence_total(it->evidence, IN_SUSPECTS, "rdma_retries"),
                charges_count(charges).text,
                evidence_total(it->evidence, IN_CONTROL, "rdma_retries"));
}

const Cause rdma_retry_cause = {
    .name = "rdma-retry",
    .summary = "The RDMA adapters had to send packets again.",
    .advice = "Check the ports' error counters and cables and, on RoCE, that flow control is on "
              "along the whole path. pair_matrix finds a bad link.",
    .noun = "RDMA retries",
    .priority = PRIORITY_COINCIDES,
    .judge = judge,
    .describe = describe,
};
