#include "tune/search.h"

#include <math.h>

#include "tune/attempts.h"
#include "tune/by_size.h"
#include "tune/confirmation.h"

enum { FIRST_ROUND_LAUNCHES = 3 }; /* of one candidate, before the others have their turn */

/* NULL if there was no time for it. */
static Attempt *try_step(FixSearch *search, const Change *step, CandidateSource source,
                         int candidates)
{
    Attempt *attempt = allocate(1, sizeof *attempt);
    *attempt =
        (Attempt){change_join(step, NULL), source, search->best,
                  search_arm_for(search, &search->best->change, step),
                  .rules = {search->setup->threshold, candidates, RACE_LAUNCHES, .trims = true}};
    array_push(search->attempts, attempt);
    /* A remedy has evidence behind it, and is not dropped for one unlucky launch. */
    attempt_race(search, attempt, VERDICT_FASTER, source <= FROM_FINDING ? 2 : 1,
                 source == FROM_TRY ? RACE_LAUNCHES : FIRST_ROUND_LAUNCHES);
    if (attempt->arm->launches.count == 0 && attempt->arm->failures == 0) {
        change_free(&attempt->step);
        free(attempt);
        search->attempts.count--;
        return NULL;
    }
    return attempt;
}

/* Goes back to the last winner that has not failed since. */
static void drop_failed_winners(FixSearch *search)
{
    for (size_t i = search->attempts.count; i-- > 0;)
        if (search->attempts.items[i]->arm == search->best && arm_is_out(search->best))
            search->best = search->attempts.items[i]->base;
}

/* One that was still ahead when another won is tried again on top of that. */
static bool is_new(const FixSearch *search, const Change *step)
{
    Change joined = change_join(&search->best->change, step);
    bool changes = !change_equal(&joined, &search->best->change);
    change_free(&joined);
    array_each (Attempt *, attempt, search->attempts)
        if (!attempt_is_ahead(*attempt) || (*attempt)->base == search->best)
            changes = changes && !change_equal(&(*attempt)->step, step);
    return changes;
}

static int compare_ratios(const void *a, const void *b)
{
    return ORDER_OF((*(Attempt *const *)a)->estimate.ratio, (*(Attempt *const *)b)->estimate.ratio);
}

/* Whether the step has another value for something that the best change has. */
static bool overrides_best(const FixSearch *search, const Change *step)
{
    Change joined = change_join(&search->best->change, step);
    bool overrides = change_count_parts(&joined) <
                     change_count_parts(&search->best->change) + change_count_parts(step);
    change_free(&joined);
    return overrides;
}

/* The values that the user typed are all held against one base, and the winners then combined. Of
 * other candidates the first to win is kept, which makes all later launches shorter. False if the
 * source has nothing new. */
static bool try_source(FixSearch *search, CandidateSource source)
{
    Changes steps = search->setup->propose(search->launches.context, source, &search->best->change);
    ARRAY(Attempt *) winners = {0};
    bool any = false;
    array_each (const Change, step, steps) {
        if (search->launches.stopped || arm_is_out(search->best) ||
            (winners.count > 0 && source != FROM_TRY))
            break;
        if (!is_new(search, step))
            continue;
        any = true;
        Attempt *attempt = try_step(search, step, source, (int)steps.count);
        if (attempt && attempt->won)
            array_push(winners, attempt);
    }
    array_sort(winners, compare_ratios);
    array_each (Attempt *, winner, winners) {
        const Attempt *attempt = *winner;
        if (winner > winners.items && overrides_best(search, &attempt->step))
            continue;
        if (winner > winners.items)
            attempt = try_step(search, &attempt->step, source, (int)winners.count);
        if (attempt && attempt->won)
            search->best = attempt->arm;
    }
    drop_failed_winners(search);
    array_free(winners);
    changes_free(&steps);
    return any;
}

/* With nothing to show, one that was dropped after a single launch gets a second. */
static Attempt *find_unlucky(const FixSearch *search)
{
    array_each (Attempt *, each, search->attempts) {
        Attempt *attempt = *each;
        if (search->best == search->plain && attempt->base == search->plain &&
            attempt->arm->launches.count == 1 && !arm_is_out(attempt->arm) &&
            !arm_was_ignored(attempt->arm) &&
            race_estimate(attempt->base, attempt->base_launches, attempt->arm, attempt->rules)
                    .verdict == VERDICT_INCONCLUSIVE)
            return attempt;
    }
    return NULL;
}

/* False if there is no race left to go on with. */
static bool resume_a_race(FixSearch *search)
{
    Attempt *attempt = search_find_leader(search, RACE_LAUNCHES);
    attempt = attempt ? attempt : find_unlucky(search);
    if (!attempt)
        return false;
    int launches = (int)attempt->arm->launches.count;
    attempt_race(search, attempt, VERDICT_FASTER, launches + 1, RACE_LAUNCHES);
    search->best = attempt->won ? attempt->arm : search->best;
    drop_failed_winners(search);
    return true;
}

/* Every candidate has its turn before a close race is run to its end, so that a doubtful gain does
 * not use up the budget. A winner changes the findings, and perhaps the library in use, so the
 * sources then start over. */
static void choose(FixSearch *search)
{
    for (bool busy = true; busy && !search->launches.stopped && !arm_is_out(search->best);) {
        busy = false;
        for (int source = 0; !busy && source < CANDIDATE_SOURCES; source++)
            busy = try_source(search, (CandidateSource)source);
        busy = busy || resume_a_race(search);
    }
    search->best = search_arm_to_confirm(search);
}

static int count_untried(const FixSearch *search)
{
    int count = 0;
    for (int source = 0; source < CANDIDATE_SOURCES; source++) {
        Changes steps = search->setup->propose(search->launches.context, (CandidateSource)source,
                                               &search->best->change);
        array_each (const Change, step, steps)
            count += is_new(search, step);
        changes_free(&steps);
    }
    return count;
}

static Arm *arm_without(FixSearch *search, const Change *unwanted)
{
    Changes parts = change_parts(&search->best->change);
    Change rest = {0};
    array_each (const Change, part, parts) {
        Change more = change_join(&rest, change_equal(part, unwanted) ? NULL : part);
        change_free(&rest);
        rest = more;
    }
    Arm *arm = search_arm_for(search, &rest, NULL);
    change_free(&rest);
    changes_free(&parts);
    return arm;
}

/* Takes out each part without which the command is not slower. */
static void prune(FixSearch *search)
{
    Changes parts = change_parts(&search->best->change);
    search->pruning = true;
    search->launches.stopped = false;
    for (size_t i = parts.count;
         i-- > 0 && !search->launches.stopped && !arm_is_out(search->best);) {
        Attempt without = {
            .step = parts.items[i],
            .source = FROM_LIST,
            .base = search->best,
            .arm = arm_without(search, &parts.items[i]),
            .rules = {search->setup->threshold, (int)parts.count, RACE_LAUNCHES, .trims = true}};
        if (without.arm == search->plain)
            break;
        attempt_race(search, &without, VERDICT_SLOWER, 2, RACE_LAUNCHES);
        if (!search->launches.stopped && !arm_is_out(without.arm) &&
            without.arm->launches.count > 0 && !without.won &&
            !leans_to(without.estimate, VERDICT_SLOWER))
            search->best = without.arm;
    }
    if (search->launches.stopped)
        array_push(search->tuning->notes,
                   text_copy("There was no time to check that each part of the change is needed."));
    changes_free(&parts);
}

static void confirm(FixSearch *search)
{
    const SearchSetup *setup = search->setup;
    search->launches.stopped = false;
    confirm_change(&(ConfirmationSetup){&search->launches, search->plain, search->best,
                                        search_limit_ns(search), setup->threshold,
                                        setup->takes_sizes, setup->counts_trials},
                   search->tuning);
}

/* Two launches of each, and a third where that costs under a tenth of the budget. The first of the
 * bare transport comes before any reserve, so that there always is one. */
static void launch_first(FixSearch *search, Arm *bare)
{
    LaunchOrder order = {.series = ""};
    for (int round = 0; round < MIN_LAUNCHES; round++) {
        int64_t round_ns = arm_wall_ns(search->plain, 0) + arm_wall_ns(bare, 0);
        bool is_cheap = round_ns < search->setup->budget_ns / 10;
        order.purpose = "as it is";
        if (round < 2 || is_cheap)
            search_launch(search, search->plain, order);
        order.purpose = "bare transport";
        order.limit_ns = search_limit_ns(search);
        if (!change_is_empty(&bare->change) && (round < 1 || is_cheap))
            search_launch(search, bare, order);
    }
    if (bare->failures > 0)
        array_push(search->tuning->notes,
                   text_format("On the bare transport, the command %s.", bare->failure.text));
}

static double spread_of(const Arm *arm)
{
    double least = INFINITY, most = -INFINITY;
    array_each (const LaunchTimes, launch, arm->launches) {
        least = fmin(least, launch_log_time(launch));
        most = fmax(most, launch_log_time(launch));
    }
    return arm->launches.count > 1 ? exp(most - least) : NAN;
}

void search_for_fix(const SearchSetup *setup, Tuning *tuning)
{
    FixSearch search = {.setup = setup, .launches = setup->launches, .tuning = tuning};
    search.best = search.plain = search_arm_for(&search, &(Change){0}, NULL);
    Arm bare = {.change = change_join(&setup->bare, NULL)};
    launch_first(&search, &bare);
    choose(&search);
    bool cut_short = search.launches.stopped;
    tuning->untried = count_untried(&search);

    if (change_count_parts(&search.best->change) > 1)
        prune(&search);
    drop_failed_winners(&search);
    if (search.best != search.plain && !arm_is_out(search.best))
        confirm(&search);

    tuning->ending = cut_short || search.launches.stopped ? SEARCH_OUT_OF_TIME : SEARCH_FINISHED;
    tuning->spread = spread_of(search.plain);
    judge_bare(search.plain, &bare, &tuning->bare);
    array_each (Attempt *, attempt, search.attempts)
        array_push(tuning->tried, attempt_sum_up(&search, *attempt));
    if (search.plain->failures > 0)
        array_push(tuning->notes,
                   text_format("The command failed in %d launches with nothing changed%s. The last "
                               "%s.",
                               search.plain->failures,
                               arm_is_out(search.plain) ? ", which ended the search" : "",
                               search.plain->failure.text));
    arm_free(&bare);
    search_free(&search);
}
