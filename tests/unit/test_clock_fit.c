/* Fits made-up clocks, whose true offset is known at every moment. */
#include <math.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/random.h"
#include "expect.h"
#include "launch/clock_fit.h"

enum { READINGS = 40, ROUNDING_NS = 2 };

typedef struct {
    int64_t offset_ns;
    double drift;
    int64_t longest_way_ns; /* each way takes from nothing up to this */
    int64_t period_ns;      /* between readings */
} Link;

static int64_t true_time(const Link *link, int64_t local_ns)
{
    return local_ns + link->offset_ns + llround(link->drift * (double)local_ns);
}

static ClockReading take_reading(const Link *link, int64_t local_ns, Random *random)
{
    int64_t answered_ns = local_ns + (int64_t)random_below(random, link->longest_way_ns + 1);
    int64_t received_ns = answered_ns + (int64_t)random_below(random, link->longest_way_ns + 1);
    return clock_reading(local_ns, true_time(link, answered_ns), received_ns);
}

/* As the engine does: times are converted as they come, and the next reading vouches for them. */
static ClockFit follow(const Link *link, Random *random)
{
    ClockFit fit = {0};
    int64_t local_ns = 5 * SECOND, worst_ns = 0;
    for (int i = 0; i < READINGS; i++, local_ns += link->period_ns) {
        clock_fit_add(&fit, take_reading(link, local_ns, random));
        expect(worst_ns <= fit.bound_ns + ROUNDING_NS, "drift %g, reading %d", link->drift, i);
        for (int tenth = 1; tenth <= 10; tenth++) {
            int64_t when_ns = local_ns + link->period_ns * tenth / 10;
            worst_ns = MAX_OF(worst_ns,
                              llabs(clock_fit_convert(&fit, when_ns) - true_time(link, when_ns)));
        }
    }
    return fit;
}

static void an_empty_fit_changes_nothing(void **state)
{
    (void)state;
    assert_int_equal(clock_fit_convert(&(ClockFit){0}, 123456789), 123456789);
}

static void a_reading_is_off_by_at_most_half_of_the_trip(void **state)
{
    (void)state;
    for (int64_t answered_ns = 100; answered_ns <= 111; answered_ns++) {
        ClockReading reading = clock_reading(100, answered_ns + 1000, 111);
        assert_int_equal(reading.error_ns, 6);
        assert_true(llabs(reading.offset_ns - 1000) <= reading.error_ns);
    }
}

static void errors_stay_within_the_bound(void **state)
{
    (void)state;
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        Link link = {
            .offset_ns = (int64_t)random_below(&random, 2000 * SECOND) - 1000 * SECOND,
            .drift = ((double)random_below(&random, 2001) - 1000) * 1e-7,
            .longest_way_ns = (int64_t)random_below(&random, 100 * MICROSECOND),
            .period_ns = 10 * MILLISECOND + (int64_t)random_below(&random, 5 * SECOND),
        };
        follow(&link, &random);
    }
}

static void a_distant_steady_clock_is_followed_closely(void **state)
{
    (void)state;
    Link link = {1000 * SECOND, 0, 5 * MICROSECOND, SECOND};
    ClockFit fit = follow(&link, &(Random){2});
    assert_true(fit.drift == 0);
    assert_true(fit.bound_ns <= 2 * link.longest_way_ns);
}

static void drift_is_found_and_corrected(void **state)
{
    (void)state;
    Link link = {-1000 * SECOND, 50e-6, 5 * MICROSECOND, SECOND};
    ClockFit fit = follow(&link, &(Random){3});
    assert_true(fabs(fit.drift - link.drift) < 0.2e-6);

    /* Left alone, ten seconds would put the clock out by 500 us. */
    int64_t later_ns = fit.latest.local_ns + 10 * SECOND;
    assert_true(llabs(clock_fit_convert(&fit, later_ns) - true_time(&link, later_ns)) <
                5 * MICROSECOND);
}

static void a_step_in_the_other_clock_widens_the_bound(void **state)
{
    (void)state;
    Link link = {0, 0, MICROSECOND, SECOND};
    Random random = {4};
    ClockFit fit = follow(&link, &random);
    link.offset_ns += MILLISECOND;
    clock_fit_add(&fit, take_reading(&link, fit.latest.local_ns + SECOND, &random));
    assert_true(fit.bound_ns >= MILLISECOND - link.longest_way_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_fit_changes_nothing),
        cmocka_unit_test(a_reading_is_off_by_at_most_half_of_the_trip),
        cmocka_unit_test(errors_stay_within_the_bound),
        cmocka_unit_test(a_distant_steady_clock_is_followed_closely),
        cmocka_unit_test(drift_is_found_and_corrected),
        cmocka_unit_test(a_step_in_the_other_clock_widens_the_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
