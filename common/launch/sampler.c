#include "launch/sampler.h"

#include <string.h>

#include "base/clock.h"

void sampler_open(Sampler *sampler, const Job *job)
{
    *sampler = (Sampler){.counters = counters_open("", job->host_rank == 0), .job = job};
    counters_read(&sampler->counters, sampler->values);
    sampler->read_ns = sampler->searched_ns = clock_now();
}

void sampler_close(Sampler *sampler)
{
    counters_close(&sampler->counters);
    array_free(sampler->intervals);
}

/* An address that several hosts have, as a container bridge's, names none of them. */
static int64_t host_with_address(const Job *job, uint64_t key)
{
    int64_t found = UNAVAILABLE;
    for (int i = 0; key != 0 && i < job->layout.hosts * HOST_ADDRESSES; i++) {
        if (job->host_addresses[i] != key)
            continue;
        if (found != UNAVAILABLE && found != i / HOST_ADDRESSES)
            return UNAVAILABLE;
        found = i / HOST_ADDRESSES;
    }
    return found;
}

/* Returns how far the counters have moved. */
static CounterInterval read_counters(Sampler *sampler, bool search)
{
    if (search || clock_now() - sampler->searched_ns > SECOND) {
        sockets_find(&sampler->counters.sockets);
        sampler->searched_ns = clock_now();
    }
    int64_t values[COUNTER_KINDS];
    CounterInterval interval = {
        .rank = sampler->job->rank, .start_ns = sampler->read_ns, .end_ns = clock_now()};
    counters_read(&sampler->counters, values);
    interval.resent_to_host = host_with_address(sampler->job, sampler->counters.sockets.resent_to);
    for (int counter = 0; counter < COUNTER_KINDS; counter++)
        interval.moved[counter] = values[counter] < 0 || sampler->values[counter] < 0
                                      ? UNAVAILABLE
                                      : MAX_OF(values[counter] - sampler->values[counter], 0);
    memcpy(sampler->values, values, sizeof values);
    sampler->read_ns = interval.end_ns;
    return interval;
}

static void extend(CounterInterval *interval, const CounterInterval *next)
{
    interval->end_ns = next->end_ns;
    if (next->resent_to_host != UNAVAILABLE)
        interval->resent_to_host = next->resent_to_host;
    for (int counter = 0; counter < COUNTER_KINDS; counter++)
        interval->moved[counter] = interval->moved[counter] < 0 || next->moved[counter] < 0
                                       ? UNAVAILABLE
                                       : interval->moved[counter] + next->moved[counter];
}

void sampler_sample(Sampler *sampler, unsigned flags)
{
    CounterInterval interval = read_counters(sampler, flags & SAMPLE_NEW_SOCKETS);
    if (flags & SAMPLE_DOZED)
        interval.moved[COUNTER_CPU_NS] = interval.moved[COUNTER_RUN_QUEUE_NS] = UNAVAILABLE;
    if (flags & SAMPLE_QUIET && sampler->last_is_quiet && sampler->intervals.count > 0)
        extend(&array_last(sampler->intervals), &interval);
    else
        array_push(sampler->intervals, interval);
    sampler->last_is_quiet = flags & SAMPLE_QUIET;
}

void sampler_skip(Sampler *sampler)
{
    /* Steal is booked a tick late, so what has just been booked may belong to the last trial. */
    int64_t steal_ns = sampler->values[COUNTER_STEAL_NS];
    read_counters(sampler, sampler->intervals.capacity == 0);
    sampler->values[COUNTER_STEAL_NS] = steal_ns;
    sampler->last_is_quiet = false;
}
