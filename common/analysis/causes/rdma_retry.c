#include "analysis/cause.h"

static Judgement judge(const Case *it, const Suspect *suspect)
{
    double retries = suspect_moved(suspect, ANY_HOST, "rdma_retries");
    if (retries == 0)
        return unless_blind(judged(RULED_OUT), suspect, "rdma_retries");
    bool usual =
        evidence_is_usual(it->evidence, evidence_total(it->evidence, IN_CONTROL, "rdma_retries"));
    return judged(retries >= EXPLAINING_EVENTS && !usual ? EXPLAINS : SEEN);
}

static void describe(const Case *it, const Charges *charges, Finding *finding)
{
    if (charges->suspects.count > 0)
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
