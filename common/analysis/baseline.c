#include "analysis/baseline.h"

#include <math.h>

/* Roughly what Ethernet, IP, TCP and a library add to each message. */
#define HEADER_BYTES 128

/* A smaller size's time is scaled up no further than this: two steps of the default sweeps. */
#define FARTHEST_GROWTH 16

/* Two sizes share a rate if their bytes are a doubling or a quadrupling apart, give or take the
 * headers, and their rates differ by no more than neighboring sizes do through noise. */
#define LEAST_SPREAD 1.8
#define MOST_SPREAD 5
#define SAME_RATE_RATIO 1.4

/* So many sizes on each side are all consulted, and beyond them a thinning sample, which keeps
 * dense sweeps fast. */
enum { CLOSE_SIZES = 16 };

double host_wire_bytes(const Run *run, int64_t size)
{
    const Workload *work = &run->work;
    return (workload_bytes(work, size) +
            HEADER_BYTES * (work->swept_messages + work->fixed_messages)) /
           (double)run->hosts.count;
}

/* Such a size says nothing about healthy trials but through its base. Sizes are judged from the
 * smallest up, so this is false for those still to come. */
static bool stalls_throughout(const SizeSummary *size)
{
    return size->quartile_ns > size->threshold_ns;
}

/* The most that a healthy trial of `bytes` should take, going by a smaller size's lower quartile
 * (among hundreds of sizes, some minimum is always a fluke). Time grows at most in proportion to
 * the bytes on the wire. But this allows at least a nanosecond for each byte that a host sends
 * more, because small sizes run from caches that large ones overflow. */
static double scale_up(const Run *run, const SizeSummary *smaller, int64_t bytes)
{
    const Workload *work = &run->work;
    double healthy_ns = stalls_throughout(smaller) ? smaller->base_ns : smaller->quartile_ns;
    double growth = ((double)workload_message_bytes(work, bytes) + HEADER_BYTES) /
                    ((double)workload_message_bytes(work, smaller->bytes) + HEADER_BYTES);
    double added_bytes = workload_bytes(work, bytes) - workload_bytes(work, smaller->bytes);
    if (growth > FARTHEST_GROWTH)
        return INFINITY;
    return fmax(healthy_ns * growth, healthy_ns + added_bytes / (double)run->hosts.count);
}

static double rate_of(const Run *run, const SizeSummary *size)
{
    return host_wire_bytes(run, size->bytes) / size->fast_ns;
}

static bool is_a_step_apart(const Run *run, const SizeSummary *size, const SizeSummary *other)
{
    double spread = host_wire_bytes(run, MAX_OF(size->bytes, other->bytes)) /
                    host_wire_bytes(run, MIN_OF(size->bytes, other->bytes));
    return spread > LEAST_SPREAD && spread < MOST_SPREAD;
}

typedef struct {
    double from_larger_ns, from_smaller_ns;
    bool shares_a_rate;
    bool follows_stalls; /* a size just below it stalls throughout, at a lower rate */
} BaseSearch;

static void consult(const Run *run, const SizeSummary *size, const SizeSummary *other,
                    BaseSearch *search)
{
    if (other->bytes < size->bytes)
        search->from_smaller_ns = fmin(search->from_smaller_ns, scale_up(run, other, size->bytes));
    else
        search->from_larger_ns = fmin(search->from_larger_ns, other->quartile_ns);
    if (!is_a_step_apart(run, size, other))
        return;
    double rate = rate_of(run, size), other_rate = rate_of(run, other);
    if (stalls_throughout(other))
        search->follows_stalls |= rate > SAME_RATE_RATIO * other_rate;
    else
        search->shares_a_rate |= rate > IDLE_BYTES_PER_NS &&
                                 fmax(rate, other_rate) < SAME_RATE_RATIO * fmin(rate, other_rate);
}

/* `place` is where the size stands, or would stand, among the sizes. */
static void set_base(const Run *run, SizeSummary *size, size_t place, const SizeSummaries *sizes,
                     const SizeSummaries *references)
{
    BaseSearch search = {.from_larger_ns = size->fast_ns, .from_smaller_ns = INFINITY};
    for (size_t distance = 0; distance <= sizes->count; distance += 1 + distance / CLOSE_SIZES) {
        if (distance > 0 && distance <= place)
            consult(run, size, &sizes->items[place - distance], &search);
        if (place + distance < sizes->count)
            consult(run, size, &sizes->items[place + distance], &search);
    }
    array_each (const SizeSummary, reference, *references)
        consult(run, size, reference, &search);
    /* A timer costs the same at any size, and time in proportion to the bytes is a slow link's own
     * rate. There smaller sizes may have slipped through in its burst allowance, and promise more
     * than it can keep. But more bytes also lose more packets, so a rate that grows out of stalls
     * is no excuse. */
    bool at_line_rate = search.shares_a_rate && !search.follows_stalls;
    size->base_ns = fmin(search.from_larger_ns, at_line_rate ? INFINITY : search.from_smaller_ns);
    /* The rule is about whole trials. Halving a delay first would hide it under the floor. */
    size->threshold_ns =
        stall_threshold(run->stall_rule, workload_whole_ns(&run->work, size->base_ns)) /
        workload_whole_ns(&run->work, 1);
}

void baseline_set(const Run *run, SizeSummaries *sizes, SizeSummaries *references)
{
    for (size_t place = 0, next = 0; place < sizes->count;) {
        bool reference_first =
            next < references->count && references->items[next].bytes < sizes->items[place].bytes;
        set_base(run, reference_first ? &references->items[next] : &sizes->items[place], place,
                 sizes, references);
        next += reference_first;
        place += !reference_first;
    }
}
