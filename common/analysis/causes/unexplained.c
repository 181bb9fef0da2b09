#include "analysis/cause.h"
#include "base/clock.h"

/* Of any network within a site, and most between sites. A shorter idle trial may be honest. */
#define LONGEST_ROUND_TRIP_NS (40 * MILLISECOND)

static Judgement judge(const Case *it, const Suspect *suspect)
{
    (void)it;
    bool honest = suspect->kind == SUSPECT_IDLE && suspect->lost_ns <= LONGEST_ROUND_TRIP_NS;
    return judged(honest ? RULED_OUT : MAY_EXPLAIN);
}

/* A cause is ruled out only if it was for every one of the trials. */
static Standing strongest_standing(const Case *it, const Charges *charges, const Cause *cause)
{
    Standing strongest = RULED_OUT;
    array_each (const Suspect *, suspect, charges->suspects) {
        Standing standing = cause->judge(it, *suspect).standing;
        strongest = MAX_OF(strongest, standing);
    }
    return strongest;
}

static void describe(const Case *it, const Charges *charges, Finding *finding)
{
    if (charges->suspects.count == 0)
        return;
    char *lists[EXPLAINS + 1] = {0};
    for (const Cause *const *cause = it->causes; *cause; cause++) {
        if (!(*cause)->noun)
            continue;
        char **list = &lists[strongest_standing(it, charges, *cause)];
        text_append(list, "%s%s", *list ? ", " : "", (*cause)->noun);
    }
    finding_say(finding, "No counter accounts for %s.", charges_count(charges).text);
    if (lists[RULED_OUT])
        finding_say(finding, "Ruled out: %s.", lists[RULED_OUT]);
    if (lists[SEEN])
        finding_say(finding, "Seen, but not enough to blame: %s.", lists[SEEN]);
    if (lists[UNKNOWN])
        finding_say(finding, "Counters unavailable for: %s.", lists[UNKNOWN]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
}

const Cause unexplained_cause = {
    .name = "unexplained",
    .summary = "Trials were slow for a reason that the counters do not show.",
    .advice = "Add --per-message to see which message was late and who held it up, and --isolate "
              "to narrow the pattern down.",
    .priority = PRIORITY_LAST,
    .also_takes = SUSPECT_IDLE,
    .judge = judge,
    .describe = describe,
};
