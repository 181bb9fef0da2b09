#include "analysis/calls/origins.h"

#include "analysis/summary/criteria.h"
#include "base/clock.h"
#include "base/units.h"

/* No library makes a send of up to this size wait for its receive, unless it is synchronous. */
#define EAGER_BYTES KIB

/* A wait depended on a rank's return to MPI if it ended within this share of its time after it. */
#define PROMPT_SHARE 0.1

/* Clocks that disagree could lead the search in a circle. */
enum { LONGEST_CHAIN = 1000 };

/* The thread's first row that ends after this time, or the row after its last. */
static const Call *first_ending_after(const Calls *calls, const Call *thread, int64_t time_ns)
{
    size_t low = 0, high = calls->count;
    while (low < high) {
        const Call *middle = &calls->items[(low + high) / 2];
        if (is_same_thread(middle, thread) ? middle->end_ns <= time_ns : middle < thread)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return calls->items + low;
}

ThreadActivity activity_of(const Calls *calls, const Call *thread, int64_t from_ns,
                           int64_t until_ns)
{
    ThreadActivity activity = {0};
    const Call *end = calls->items + calls->count;
    int64_t now_ns = from_ns;
    for (const Call *call = first_ending_after(calls, thread, from_ns);
         now_ns < until_ns && call < end && is_same_thread(call, thread);
         call = call_after(calls, call)) {
        int64_t start_ns = MIN_OF(MAX_OF(call->start_ns, now_ns), until_ns);
        bool follows = call > calls->items && is_same_thread(call - 1, call);
        if (start_ns > now_ns && call->stretch != (follows ? call[-1].stretch : 0))
            return activity;
        if (start_ns - now_ns > activity.longest_gap_ns) {
            activity.longest_gap_ns = start_ns - now_ns;
            activity.after_longest_gap = call;
        }
        activity.outside_ns += start_ns - now_ns;
        now_ns = MIN_OF(MAX_OF(call->end_ns, start_ns), until_ns);
        if (now_ns - start_ns > activity.longest_call_ns) {
            activity.longest_call_ns = now_ns - start_ns;
            activity.longest_call = call;
        }
    }
    activity.known = now_ns >= until_ns;
    return activity;
}

/* Most libraries move a message only while its ranks are in MPI. So one that was posted and then
 * left alone is late for that rank's sake, and not for the network's. */
static Origin flight_within(const Links *links, Wait wait, int64_t from_ns, int64_t until_ns)
{
    Origin origin = {wait, from_ns, until_ns, NULL, 0};
    const Call *partner = wait.partner;
    if (!partner || (partner->begins && partner->waits && !partner->receives))
        return origin;
    ThreadActivity activity = activity_of(links->calls, partner, from_ns, until_ns);
    double flight_ns = (double)wait_flight_ns(&wait);
    const Call *comeback = activity.after_longest_gap;
    if (comeback &&
        (double)activity.longest_gap_ns >= EXPLAINING_SHARE * (double)(until_ns - from_ns) &&
        (double)llabs(wait.row->end_ns - comeback->start_ns) <= PROMPT_SHARE * flight_ns) {
        origin.comeback = comeback;
        origin.outside_ns = activity.longest_gap_ns;
    }
    return origin;
}

/* Open MPI's shared memory ends even a small send only once the receiver has entered MPI. That
 * shows where the receiver was away throughout, and the call returned just as it came back. */
static bool may_have_waited(const Links *links, const Call *call, const Call *send)
{
    Wait wait = {send, partner_of(links, send), call->start_ns};
    return send->bytes > EAGER_BYTES ||
           (send->end_ns - call->start_ns > MILLISECOND &&
            flight_within(links, wait, call->start_ns, send->end_ns).comeback);
}

Wait wait_of(const Links *links, const Call *call)
{
    const Call *end = call_after(links->calls, call);
    bool receives = false;
    for (const Call *row = call; row < end; row++)
        receives |= row->receives;
    Wait wait = {NULL, NULL, call->start_ns};
    for (const Call *row = call; row < end; row++) {
        if (row->sends && receives && !may_have_waited(links, call, row))
            continue;
        const Call *partner = partner_of(links, row);
        if (partner && row->sends && partner->posted_ns > row->end_ns)
            partner = NULL; /* the send did not wait for it */
        if (!wait.row ||
            (partner && (!wait.partner || partner->posted_ns > wait.partner->posted_ns)))
            wait = (Wait){row, partner, call->start_ns};
    }
    wait.row = wait.row ? wait.row : call;
    if (wait.partner)
        wait.ready_ns = MIN_OF(MAX_OF(wait.partner->posted_ns, call->start_ns), wait.row->end_ns);
    return wait;
}

Origin origin_of_flight(const Links *links, Wait wait)
{
    return flight_within(links, wait, wait.ready_ns, wait.row->end_ns);
}

Origin origin_of_lateness(const Links *links, Wait wait)
{
    int64_t from_ns = wait.row->start_ns, until_ns = wait.ready_ns;
    for (int links_followed = 0; wait.partner && links_followed < LONGEST_CHAIN; links_followed++) {
        ThreadActivity activity = activity_of(links->calls, wait.partner, from_ns, until_ns);
        if (!activity.known)
            break;
        if (2 * activity.outside_ns > until_ns - from_ns)
            return (Origin){wait, from_ns, until_ns, activity.after_longest_gap,
                            activity.outside_ns};
        if (!activity.longest_call)
            break;
        wait = wait_of(links, activity.longest_call);
        from_ns = MAX_OF(from_ns, wait.row->start_ns);
        until_ns = MIN_OF(until_ns, wait.row->end_ns);
        int64_t ready_ns = MIN_OF(MAX_OF(wait.ready_ns, from_ns), until_ns);
        if (until_ns - ready_ns >= ready_ns - from_ns)
            return flight_within(links, wait, ready_ns, until_ns);
        until_ns = ready_ns;
    }
    return (Origin){wait, from_ns, until_ns, NULL, 0};
}

const Call *origin_identity(const Links *links, const Origin *origin)
{
    const Wait *wait = &origin->wait;
    if (origin->comeback)
        return origin->comeback;
    const Call *shared = wait->row->collective ? wait->partner : links_send_of(links, wait->row);
    return shared ? shared : wait->row;
}
