/* Maps one clock onto another from measurements of the offset between them. */
#ifndef P2PBENCH_LAUNCH_CLOCK_FIT_H
#define P2PBENCH_LAUNCH_CLOCK_FIT_H

#include <stdint.h>

typedef struct {
    int64_t local_ns;
    int64_t offset_ns; /* common time less local time */
    int64_t error_ns;  /* the true offset lies within this of offset_ns */
} ClockReading;

/* All zero is a clock that needs no correction. */
typedef struct {
    int readings;
    ClockReading first, latest;
    double drift;     /* change of the offset in a unit of local time */
    int64_t bound_ns; /* no time converted before the latest reading was further off */
} ClockFit;

/* A reading from one round trip: the other clock said `common_ns` at some moment between `sent_ns`
 * and `received_ns`, so the midpoint is off by at most half of the trip. */
ClockReading clock_reading(int64_t sent_ns, int64_t common_ns, int64_t received_ns);

/* Readings come in the order taken. The bound assumes a constant drift between two of them. */
void clock_fit_add(ClockFit *fit, ClockReading reading);

static inline int64_t clock_fit_convert(const ClockFit *fit, int64_t local_ns)
{
    return local_ns + fit->latest.offset_ns +
           (int64_t)(fit->drift * (double)(local_ns - fit->latest.local_ns));
}

#endif
