#include "engine/quota.h"

#include <math.h>

#include "base/option.h"

enum { FEWEST_TRIALS_A_VISIT = 2 };

#define WARMUP_NS (2 * MILLISECOND)

#define LONGEST_BATCH_NS (500 * MILLISECOND)
enum { CLOSINGS_A_BATCH = 16 };

/* So a size that turns out slow does not go long without a save. */
enum { FASTEST_BATCH_GROWTH = 8 };

static bool takes_seconds(const Pace *pace)
{
    return pace->fastest_cycle_ns > SECOND;
}

/* How many of the trials numbered first to end - 1 fall to a round. */
static int trials_of_round(const Allowance *allowance, int64_t first, int64_t end, int round)
{
    int rounds = allowance->rounds;
    if (allowance->by_pair)
        return (int)(end - first);
    return (int)((end + rounds - 1 - round) / rounds - (first + rounds - 1 - round) / rounds);
}

Quota warmup_quota(const Allowance *allowance, int pass, int round)
{
    if (allowance->warmup == AUTOMATIC)
        return (Quota){1, pass == 0 ? MOST_DEFAULT_WARMUPS : 0, WARMUP_NS};
    int trials = pass == 0 ? trials_of_round(allowance, 0, allowance->warmup, round) : 0;
    return (Quota){trials, trials, INT64_MAX};
}

Quota trial_quota(const Allowance *allowance, int pass, int round)
{
    int64_t total = allowance->trials;
    int most = trials_of_round(allowance, total * pass / allowance->passes,
                               total * (pass + 1) / allowance->passes, round);
    if (allowance->time_ns == 0)
        return (Quota){most, most, INT64_MAX};
    return (Quota){FEWEST_TRIALS_A_VISIT, most,
                   MAX_OF(allowance->time_ns / allowance->passes / allowance->rounds, 1)};
}

Quota quota_take_early_trials(Quota *visit, const Pace *pace)
{
    Quota early = {visit->fewest - 1, visit->most - 1, visit->time_ns};
    if (pace->cycle_ns <= visit->time_ns || early.fewest <= 0 || takes_seconds(pace))
        return (Quota){0};
    *visit = (Quota){1, 1, visit->time_ns};
    return early;
}

int quota_next_batch(const Quota *left, const Pace *pace, int64_t closing_ns, int64_t most)
{
    if (pace->cycle_ns == 0)
        return 1;
    int64_t target_ns =
        MIN_OF(MAX_OF(CLOSINGS_A_BATCH * closing_ns, SHORTEST_BATCH_NS), LONGEST_BATCH_NS);
    int64_t length =
        MIN_OF(target_ns / pace->cycle_ns, FASTEST_BATCH_GROWTH * (int64_t)pace->longest_batch);
    length = MIN_OF(length, MAX_OF(left->time_ns / pace->cycle_ns + 1, left->fewest));
    return (int)MAX_OF(MIN_OF(length, MIN_OF(left->most, most)), 1);
}

void quota_spend(Quota *left, Pace *pace, int trials, int64_t elapsed_ns)
{
    pace->longest_batch = MAX_OF(pace->longest_batch, trials);
    pace->cycle_ns = MAX_OF(elapsed_ns / trials, 1);
    if (pace->fastest_cycle_ns == 0 || pace->cycle_ns < pace->fastest_cycle_ns)
        pace->fastest_cycle_ns = pace->cycle_ns;

    /* Unless the user fixed the count, one trial a visit will do for a size that takes seconds. */
    bool count_is_free = left->fewest < left->most;
    left->fewest = count_is_free && takes_seconds(pace) ? 0 : left->fewest - trials;
    left->most -= trials;
    left->time_ns -= elapsed_ns;
}

bool quota_is_spent(const Quota *left)
{
    return left->most <= 0 || (left->fewest <= 0 && left->time_ns <= 0);
}

double quota_share_spent(const Quota *left, const Quota *whole)
{
    double of_time = fmin(1 - (double)left->time_ns / (double)whole->time_ns, 0.99);
    return quota_is_spent(left) ? 1 : fmax(1 - (double)left->most / whole->most, of_time);
}
