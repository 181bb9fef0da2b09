#include "run/traffic.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

/* Both are counts, which a damaged table can make as large as it likes. */
static void add_count(int64_t *sum, int64_t more)
{
    *sum += MIN_OF(MAX_OF(more, 0), INT64_MAX - *sum);
}

static void blend(int64_t *mean, int64_t value, double weight)
{
    *mean += (int64_t)(weight * (double)(value - *mean));
}

void traffic_add(Traffic *sum, const Traffic *more)
{
    add_count(&sum->sent_bytes, more->sent_bytes);
    double weight = more->sent_bytes > 0 ? (double)more->sent_bytes / (double)sum->sent_bytes : 0;
    blend(&sum->round_trip_ns, more->round_trip_ns, weight);
    blend(&sum->delivery_bytes_per_s, more->delivery_bytes_per_s, weight);
    add_count(&sum->received_bytes, more->received_bytes);
    add_count(&sum->segments, more->segments);
    add_count(&sum->resent, more->resent);
    add_count(&sum->dsacks, more->dsacks);
    add_count(&sum->lossy_bytes, more->lossy_bytes);
    add_count(&sum->lossy_readings, more->lossy_readings);
    add_count(&sum->busy_ns, more->busy_ns);
    add_count(&sum->window_limited_ns, more->window_limited_ns);
    add_count(&sum->buffer_limited_ns, more->buffer_limited_ns);
    sum->send_buffer_bytes = MAX_OF(sum->send_buffer_bytes, more->send_buffer_bytes);
    sum->receive_buffer_bytes = MAX_OF(sum->receive_buffer_bytes, more->receive_buffer_bytes);
    sum->window_bytes = MAX_OF(sum->window_bytes, more->window_bytes);
    sum->segment_bytes = MAX_OF(sum->segment_bytes, more->segment_bytes);
}

double traffic_lost(const Traffic *traffic)
{
    return fmax((double)traffic->resent - (double)traffic->dsacks, 0);
}

int64_t size_class_of(int64_t bytes)
{
    int64_t smallest = 0;
    for (int64_t next = 4 * KIB; next <= MIN_OF(bytes, MAX_BYTES); next *= 4)
        smallest = next;
    return smallest;
}

static int compare_keys(const PeerInterval *first, const PeerInterval *second)
{
    int order = ORDER_OF(first->rank, second->rank);
    order = order ? order : ORDER_OF(first->peer_host, second->peer_host);
    order = order ? order : ORDER_OF(first->size_class, second->size_class);
    return order ? order : strcmp(first->interface.text, second->interface.text);
}

void peer_intervals_add(PeerIntervals *sorted, const PeerInterval *more)
{
    size_t low = 0, high = sorted->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_keys(&sorted->items[middle], more) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == sorted->count || compare_keys(&sorted->items[low], more) != 0) {
        array_push(*sorted, *more);
        PeerInterval *place = &sorted->items[low];
        memmove(place + 1, place, (sorted->count - 1 - low) * sizeof *place);
        *place = *more;
        place->traffic = NO_TRAFFIC;
    }
    PeerInterval *sum = &sorted->items[low];
    sum->start_ns = MIN_OF(sum->start_ns, more->start_ns);
    sum->end_ns = MAX_OF(sum->end_ns, more->end_ns);
    traffic_add(&sum->traffic, &more->traffic);
}

void peer_intervals_mark_lossy_reading(PeerIntervals *connections)
{
    array_each (PeerInterval, connection, *connections) {
        bool is_first = traffic_lost(&connection->traffic) > 0;
        for (const PeerInterval *other = connections->items; is_first && other < connection;
             other++)
            is_first = other->peer_host != connection->peer_host || !other->traffic.lossy_readings;
        connection->traffic.lossy_readings = is_first;
    }
}

void peer_intervals_keep_late_dsacks(PeerIntervals *intervals)
{
    size_t kept = 0;
    array_each (PeerInterval, interval, *intervals) {
        int64_t late = interval->traffic.dsacks - interval->traffic.resent;
        interval->traffic = NO_TRAFFIC;
        interval->traffic.dsacks = late;
        if (late > 0)
            intervals->items[kept++] = *interval;
    }
    intervals->count = kept;
}
