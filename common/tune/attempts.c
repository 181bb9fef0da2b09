#include "tune/attempts.h"

enum { LAUNCHES_BETWEEN_BASE = 4 }; /* of candidates that are not ahead */

Arm *search_arm_for(FixSearch *search, const Change *base, const Change *step)
{
    Change change = change_join(base, step);
    array_each (Arm *, arm, search->arms)
        if (change_equal(&(*arm)->change, &change)) {
            change_free(&change);
            return *arm;
        }
    Arm *arm = allocate(1, sizeof *arm);
    arm->change = change;
    array_push(search->arms, arm);
    return arm;
}

int64_t search_limit_ns(const FixSearch *search)
{
    int64_t longest_ns = 0;
    array_each (const LaunchTimes, launch, search->plain->launches)
        longest_ns = MAX_OF(longest_ns, launch->wall_ns);
    return launch_limit_ns(longest_ns);
}

bool attempt_is_ahead(const Attempt *attempt)
{
    return !attempt->won && !arm_is_out(attempt->arm) && !arm_was_ignored(attempt->arm) &&
           leans_to(attempt->estimate, VERDICT_FASTER);
}

Attempt *search_find_leader(const FixSearch *search, size_t launches)
{
    Attempt *leader = NULL;
    array_each (Attempt *, each, search->attempts) {
        Attempt *attempt = *each;
        if (attempt->base == search->best && attempt_is_ahead(attempt) &&
            attempt->arm->launches.count < launches &&
            (!leader || attempt->estimate.ratio < leader->estimate.ratio))
            leader = attempt;
    }
    return leader;
}

Arm *search_arm_to_confirm(const FixSearch *search)
{
    const Attempt *leader = search->pruning ? NULL : search_find_leader(search, SIZE_MAX);
    double worthwhile = search->best == search->plain ? 1 : 1 / LARGE_RATIO;
    return leader && leader->estimate.ratio < worthwhile ? leader->arm : search->best;
}

/* What the later phases need, once there is something to confirm: the fewest launches that can do
 * so and show its costs, twice that where a third of the budget holds it, and two launches without
 * each of its parts. */
static int64_t reserve_ns(const FixSearch *search)
{
    const Arm *best = search_arm_to_confirm(search);
    if (best == search->plain)
        return 0;
    int64_t plain_ns = arm_wall_ns(search->plain, 0), best_ns = arm_wall_ns(best, plain_ns);
    int64_t least_ns = (MIN_LAUNCHES + search->setup->takes_sizes) * (plain_ns + best_ns);
    int parts = search->pruning ? 0 : change_count_parts(&best->change);
    return MAX_OF(least_ns, MIN_OF(2 * least_ns, search->setup->budget_ns / 3)) +
           (parts > 1 ? 2 * best_ns * parts : 0);
}

bool search_launch(FixSearch *search, Arm *arm, LaunchOrder order)
{
    order.expected_ns = arm_wall_ns(arm, arm_wall_ns(search->best, 0));
    return arm_launch(arm, &search->launches, order);
}

static LaunchOrder order_for_choosing(const FixSearch *search, const char *purpose)
{
    return (LaunchOrder){.purpose = purpose,
                         .series = "",
                         .limit_ns = search_limit_ns(search),
                         .reserve_ns = reserve_ns(search)};
}

static bool launch_base(FixSearch *search, Arm *base)
{
    search->since_base = 0;
    return search_launch(
        search, base,
        order_for_choosing(search, base == search->plain ? "as it is" : "best so far"));
}

static bool launch_candidate(FixSearch *search, Attempt *attempt)
{
    LaunchOrder order = order_for_choosing(search, search->pruning ? "without" : "trying");
    order.subject = &attempt->step;
    search->since_base++;
    return search_launch(search, attempt->arm, order);
}

void attempt_race(FixSearch *search, Attempt *attempt, Verdict wanted, int fewest, int most)
{
    Arm *base = attempt->base, *arm = attempt->arm;
    for (;;) {
        int launches = (int)arm->launches.count;
        attempt->base_launches = base->launches.count;
        Estimate now = attempt->estimate =
            race_estimate(base, attempt->base_launches, arm, attempt->rules);
        bool looks = race_looks_at(launches) || launches > RACE_LAUNCHES;
        bool open = leans_to(now, wanted) || attempt->source == FROM_TRY;
        if (arm_is_out(arm) || arm_is_out(base) || arm_was_ignored(arm))
            return;
        attempt->won = looks && now.verdict == wanted;
        if (attempt->won || launches >= most ||
            (launches >= fewest && (!open || (looks && now.verdict != VERDICT_INCONCLUSIVE))))
            return;
        bool takes_turns = launches > 0 && open && search->since_base > 0;
        if ((takes_turns || search->since_base >= LAUNCHES_BETWEEN_BASE) &&
            !launch_base(search, base))
            return;
        if (!launch_candidate(search, attempt))
            return;
    }
}

Tried attempt_sum_up(const FixSearch *search, const Attempt *attempt)
{
    static const TriedOutcome outcomes[VERDICT_KINDS] = {
        [VERDICT_SAME] = TRIED_SAME, [VERDICT_SLOWER] = TRIED_SLOWER};
    const Arm *arm = attempt->arm;
    const Confirmation *best = &search->tuning->best;
    /* The base's later launches tell more of the noise than was known at the time. */
    Estimate estimate =
        attempt->won ? attempt->estimate
                     : race_estimate(attempt->base, attempt->base_launches, arm, attempt->rules);
    Tried tried = {change_join(&attempt->step, NULL),
                   change_join(&attempt->base->change, NULL),
                   attempt->source,
                   (int)arm->launches.count + arm->failures,
                   estimate.ratio,
                   estimate.interval,
                   attempt->won ? TRIED_FASTER : outcomes[estimate.verdict],
                   arm->failures > 0 ? text_copy(arm->failure.text) : NULL};
    if (!attempt->won && best->confirmed && attempt->base == search->plain && arm == search->best) {
        tried.ratio = best->ratio;
        tried.interval = best->interval;
        tried.outcome = TRIED_FASTER;
    }
    if (tried.failure || arm_was_ignored(arm))
        tried.outcome = tried.failure ? TRIED_FAILED : TRIED_NO_EFFECT;
    return tried;
}

void search_free(FixSearch *search)
{
    array_each (Attempt *, attempt, search->attempts) {
        change_free(&(*attempt)->step);
        free(*attempt);
    }
    array_each (Arm *, arm, search->arms) {
        arm_free(*arm);
        free(*arm);
    }
    array_free(search->attempts);
    array_free(search->arms);
}
