/* TCP traffic with nothing wrong, for tests to spoil. */
#ifndef P2PBENCH_TESTS_MADE_UP_TRAFFIC_H
#define P2PBENCH_TESTS_MADE_UP_TRAFFIC_H

#include "base/clock.h"
#include "base/units.h"
#include "run/records.h"

/* Two hosts send each other 100 MB in a second. */
static const Traffic healthy = {
    .sent_bytes = 100000000,
    .segments = 70000,
    .busy_ns = SECOND,
    .send_buffer_bytes = 4 * MIB,
    .receive_buffer_bytes = 6 * MIB,
    .window_bytes = 3 * MIB,
    .segment_bytes = 1448,
    .round_trip_ns = 200 * MICROSECOND,
    .delivery_bytes_per_s = 100000000,
};

#endif
