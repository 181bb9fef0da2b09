#include "launch/clock_fit.h"

#include "base/array.h"

ClockReading clock_reading(int64_t sent_ns, int64_t common_ns, int64_t received_ns)
{
    int64_t half_trip = (received_ns - sent_ns + 1) / 2, middle = sent_ns + half_trip;
    return (ClockReading){middle, common_ns - middle, half_trip};
}

void clock_fit_add(ClockFit *fit, ClockReading reading)
{
    int64_t miss = 0;
    if (fit->readings++ == 0)
        fit->first = reading;
    else
        miss =
            llabs(clock_fit_convert(fit, reading.local_ns) - reading.local_ns - reading.offset_ns);

    /* Between two readings the error of a conversion is linear, so it is largest at one end: at
     * the earlier, that reading's own error; at the later, the miss plus this reading's. */
    fit->bound_ns = MAX_OF(fit->bound_ns, miss + reading.error_ns);
    fit->latest = reading;

    /* A change that the readings' errors could explain is no evidence of drift. */
    int64_t change = reading.offset_ns - fit->first.offset_ns;
    fit->drift = llabs(change) > reading.error_ns + fit->first.error_ns
                     ? (double)change / (double)(reading.local_ns - fit->first.local_ns)
                     : 0;
}
