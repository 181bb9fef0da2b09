#include "analysis/times.h"

#include <math.h>

/* An open hash table. A slot with no trials is free. */
typedef struct {
    TimeCount *slots;
    size_t used, capacity; /* the capacity is a power of two */
} TimeTable;

static bool same_group(const TimeCount *a, const TimeCount *b)
{
    return a->bytes == b->bytes && a->group[0] == b->group[0] && a->group[1] == b->group[1];
}

static TimeCount *find_slot(const TimeTable *table, const TimeCount *key)
{
    const uint64_t mixer = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (uint64_t)key->bytes * mixer + (uint64_t)key->group[0];
    hash = (hash * mixer + (uint64_t)key->group[1]) * mixer + (uint64_t)key->time_ns;
    for (size_t place = hash * mixer >> 32;; place++) {
        TimeCount *slot = &table->slots[place & (table->capacity - 1)];
        if (slot->trials == 0 || (slot->time_ns == key->time_ns && same_group(slot, key)))
            return slot;
    }
}

static void grow(TimeTable *table)
{
    TimeTable larger = {.used = table->used, .capacity = MAX_OF(2 * table->capacity, 64)};
    larger.slots = allocate(larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].trials > 0)
            *find_slot(&larger, &table->slots[i]) = table->slots[i];
    free(table->slots);
    *table = larger;
}

static void count_trial(TimeTable *table, const Trial *trial, Grouping grouping)
{
    TimeCount key = {.bytes = trial->bytes, .time_ns = trial->time_ns};
    if (grouping != GROUP_BY_SIZE) {
        key.group[0] = grouping == GROUP_BY_PASS ? trial->pass : trial->pair.first;
        key.group[1] = grouping == GROUP_BY_PASS ? 0 : trial->pair.second;
    }
    if (4 * table->used >= 3 * table->capacity)
        grow(table);
    TimeCount *slot = find_slot(table, &key);
    if (slot->trials == 0) {
        *slot = key;
        table->used++;
    }
    slot->trials++;
    slot->rank_mean_ns += (double)trial->mean_ns;
}

static int compare_times(const void *a, const void *b)
{
    return ORDER_OF(((const TimeCount *)a)->time_ns, ((const TimeCount *)b)->time_ns);
}

static int compare_groups_then_times(const void *a, const void *b)
{
    const TimeCount *first = a, *second = b;
    int order = ORDER_OF(first->bytes, second->bytes);
    order = order ? order : ORDER_OF(first->group[0], second->group[0]);
    order = order ? order : ORDER_OF(first->group[1], second->group[1]);
    return order ? order : compare_times(a, b);
}

Times times_count(const Run *run, int experiment, Grouping grouping)
{
    TimeTable table = {0};
    grow(&table);
    int64_t left = trial_log_count_of(&run->trials, experiment);
    trials_each (trial, run->trials) {
        if (left == 0)
            break;
        left -= trial->experiment == experiment;
        if (trial->experiment == experiment && !trial->warmup)
            count_trial(&table, trial, grouping);
    }
    Times times = {.items = table.slots};
    for (size_t i = 0; i < table.capacity; i++) {
        times.trials += table.slots[i].trials;
        if (table.slots[i].trials > 0)
            times.items[times.count++] = table.slots[i];
    }
    array_sort(times, compare_groups_then_times);
    return times;
}

static void move_one(Times *front, Times *rest)
{
    front->count++;
    front->trials += rest->items->trials;
    rest->count--;
    rest->trials -= rest->items->trials;
    rest->items++;
}

Times times_take_size(Times *rest)
{
    Times size = {.items = rest->items};
    while (rest->count > 0 && rest->items->bytes == size.items->bytes)
        move_one(&size, rest);
    return size;
}

Times times_take_group(Times *rest)
{
    Times group = {.items = rest->items};
    while (rest->count > 0 && same_group(rest->items, group.items))
        move_one(&group, rest);
    return group;
}

Times times_take_up_to(Times *rest, double limit_ns)
{
    Times fast = {.items = rest->items};
    while (rest->count > 0 && (double)rest->items->time_ns <= limit_ns)
        move_one(&fast, rest);
    return fast;
}

void times_merge_groups(Times *size)
{
    array_sort(*size, compare_times);
}

double times_at(const Times *times, int64_t place)
{
    array_each (const TimeCount, each, *times) {
        if (place < each->trials)
            return (double)each->time_ns;
        place -= each->trials;
    }
    return NAN;
}

double times_median(const Times *times)
{
    return (times_at(times, (times->trials - 1) / 2) + times_at(times, times->trials / 2)) / 2;
}

double times_percentile(const Times *times, double share)
{
    return times_at(times, percentile_rank(times->trials, share) - 1);
}

double times_mean_of_fastest(const Times *times, int64_t trials)
{
    double total_ns = 0;
    int64_t left = trials;
    array_each (const TimeCount, each, *times) {
        int64_t taken = MIN_OF(each->trials, left);
        total_ns += (double)taken * (double)each->time_ns;
        left -= taken;
    }
    return trials > 0 ? total_ns / (double)trials : NAN;
}

Interval times_median_interval(const Times *times)
{
    int64_t rank = median_interval_rank(times->trials);
    return rank ? (Interval){times_at(times, rank - 1), times_at(times, times->trials - rank)}
                : (Interval){NAN, NAN};
}
