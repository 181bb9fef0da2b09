#include <math.h>

#include "analysis/cause.h"
#include "probes/probes.h"

/* A host is named if it resent this share of all segments, or was resent this share of what the
 * worst host was. Clean hosts resend a little too. */
#define RESENDER_SHARE 0.1
#define TARGET_SHARE 0.2

/* A DSACK says that the first copy had arrived after all. */
static double lost_around(const Suspect *suspect, int host)
{
    return suspect_moved(suspect, host, "retransmits") - suspect_moved(suspect, host, "dsacks");
}

static double lost_in(const Evidence *evidence, Stretch stretch, int host)
{
    return evidence_on_host(evidence, stretch, host, "retransmits") -
           evidence_on_host(evidence, stretch, host, "dsacks");
}

/* A lost last packet is usually resent by the tail-loss probe and only seldom by a timeout. */
static double timers_around(const Suspect *suspect, int host)
{
    return suspect_moved(suspect, host, "tcp_loss_probes") +
           suspect_moved(suspect, host, "tcp_timeouts");
}

static double timers_in(const Evidence *evidence, Stretch stretch)
{
    return evidence_total(evidence, stretch, "tcp_loss_probes") +
           evidence_total(evidence, stretch, "tcp_timeouts");
}

/* Whether some host lost at least `least` segments, and had as many timers run out. On a host whose
 * timers could not be read, the lost segments are enough. */
static bool waited_for_a_timer(const Suspect *suspect, double least)
{
    int retransmits = counter_named("retransmits");
    readings_each (reading, suspect) {
        int host = reading->host;
        if (reading_moved(reading, retransmits) > 0 && lost_around(suspect, host) >= least &&
            (timers_around(suspect, host) >= least ||
             !suspect_is_seen_on(suspect, host, "tcp_loss_probes")))
            return true;
    }
    return false;
}

static bool is_usual(const Evidence *evidence)
{
    return evidence_is_usual(evidence, lost_in(evidence, IN_CONTROL, ANY_HOST)) &&
           (!evidence_has(evidence, "tcp_loss_probes") ||
            evidence_is_usual(evidence, timers_in(evidence, IN_CONTROL)));
}

static bool was_stuck(const Suspect *suspect)
{
    int unacknowledged = counter_named("unacknowledged_ns");
    readings_each (reading, suspect)
        if (reading_moved(reading, unacknowledged) >= EXPLAINING_SHARE * suspect->lost_ns)
            return true;
    return false;
}

/* A connection that was stuck for the length of the stall singles it out, even among trials that
 * share a reading. Without that, loss must be something that ordinary trials do not have. */
static Judgement judge(const Case *it, const Suspect *suspect)
{
    const double any_share = 1e-6;
    if (was_stuck(suspect) && waited_for_a_timer(suspect, any_share))
        return judged(EXPLAINS);
    if (waited_for_a_timer(suspect, EXPLAINING_EVENTS))
        return judged(is_usual(it->evidence) ? SEEN : EXPLAINS);
    return unless_blind(judged(lost_around(suspect, ANY_HOST) > 0 ? SEEN : RULED_OUT), suspect,
                        "retransmits");
}

/* Where the resent segments were bound says more than where the wait ended, which in a ping-pong is
 * always at the first rank. */
static void locate_loss(const Run *run, const Charges *charges, Finding *finding)
{
    int target = counter_named("resent_to_host"), resent = counter_named("retransmits"),
        dsacks = counter_named("dsacks");
    double *lost = allocate(run->hosts.count, sizeof *lost), most = 0;
    array_each (const Suspect *, suspect, charges->suspects) {
        readings_each (reading, *suspect) {
            double host = reading_moved(reading, target);
            if (host >= 0 && host < (double)run->hosts.count)
                lost[(size_t)host] +=
                    reading_moved(reading, resent) - reading_moved(reading, dsacks);
        }
    }
    for (size_t host = 0; host < run->hosts.count; host++)
        most = fmax(most, lost[host]);
    if (most > 0)
        finding->hosts.count = 0;
    for (size_t host = 0; most > 0 && host < run->hosts.count; host++)
        if (lost[host] >= TARGET_SHARE * most)
            array_push(finding->hosts, (int64_t)host);
    free(lost);
}

static void name_resenders(const Case *it, Finding *finding)
{
    const Run *run = it->run;
    double *resent = allocate(run->hosts.count, sizeof *resent), total = 0;
    for (int rank = 0; rank < run->ranks; rank++) {
        double count = fmax(evidence_on_rank(it->evidence, IN_SUSPECTS, rank, "retransmits") -
                                evidence_on_rank(it->evidence, IN_SUSPECTS, rank, "dsacks"),
                            0);
        resent[run_host_of(run, rank)] += count;
        total += count;
    }
    char *list = NULL;
    for (size_t host = 0; host < run->hosts.count; host++)
        if (resent[host] > 0 && resent[host] >= RESENDER_SHARE * total)
            text_append(&list, "%s%s %.0f", list ? ", " : "", run->hosts.items[host], resent[host]);
    if (list)
        finding_say(finding, "Resent by %s.", list);
    free(list);
    free(resent);
}

static void describe(const Case *it, const Charges *charges, Finding *finding)
{
    const Evidence *evidence = it->evidence;
    if (charges->suspects.count == 0)
        return;
    Phrase timers = {""}, control_timers = {""};
    if (evidence_has(evidence, "tcp_loss_probes")) {
        timers = phrase(", and a retransmission timer ran out %s",
                        format_count((int64_t)timers_in(evidence, IN_SUSPECTS), "time").text);
        control_timers =
            phrase(", %s", format_count((int64_t)timers_in(evidence, IN_CONTROL), "timer").text);
    }
    finding_say(finding, "Segments were resent around %s, %.0f in all%s.",
                charges_count(charges).text, fmax(lost_in(evidence, IN_SUSPECTS, ANY_HOST), 1),
                timers.text);
    finding_say(finding, "Away from slow trials: %.0f resent%s.",
                fmax(lost_in(evidence, IN_CONTROL, ANY_HOST), 0), control_timers.text);
    name_resenders(it, finding);
    locate_loss(it->run, charges, finding);
}

const Cause tcp_retransmission_cause = {
    .name = "tcp-retransmission",
    .summary = "Packets were lost, and TCP waited for a timer before it resent them.",
    .advice = "Look for drops on the switch ports and network cards towards these hosts (ethtool "
              "-S). --isolate shows whether bursts cause them; if so, deepen the queue or turn on "
              "flow control. A lower rto_min on the route (ip route change ... rto_min 5ms) "
              "shortens each wait.",
    .noun = "TCP retransmission",
    .priority = PRIORITY_COINCIDES,
    .also_takes = SUSPECT_IDLE,
    .judge = judge,
    .describe = describe,
};
