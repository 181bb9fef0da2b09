/* Sums of TCP traffic, as a run keeps them. */
#include "expect.h"
#include "made_up_traffic.h"
#include "run/traffic.h"

static void traffic_is_kept_in_one_row_for_each_peer_and_class(void **state)
{
    (void)state;
    PeerIntervals rows = {0};
    for (int64_t bytes = 1; bytes <= 20000; bytes++)
        for (int peer = 2; peer > 0; peer--)
            peer_intervals_add(
                &rows, &(PeerInterval){
                           0, peer, {"eth0"}, size_class_of(bytes), bytes, bytes + 1, healthy});
    assert_int_equal(rows.count, 6);
    const PeerInterval *row = &rows.items[1];
    assert_true(row->peer_host == 1 && row->size_class == 4 * KIB);
    assert_true(row->start_ns == 4 * KIB && row->end_ns == 16 * KIB);
    assert_int_equal(row->traffic.segments, 12 * KIB * healthy.segments);
    assert_int_equal(row->traffic.round_trip_ns, healthy.round_trip_ns);
    assert_int_equal(row->traffic.window_bytes, healthy.window_bytes);
    array_free(rows);
}

static void a_reading_is_lossy_once_for_each_peer_host(void **state)
{
    (void)state;
    const int peers[] = {1, 1, 2, 1, 3}, resent[] = {0, 4, 2, 9, 1}, lossy[] = {0, 1, 1, 0, 0};
    PeerIntervals rows = {0};
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        array_push(rows, (PeerInterval){.peer_host = peers[i],
                                        .traffic = {.resent = resent[i], .dsacks = 1}});
    peer_intervals_mark_lossy_reading(&rows);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        assert_int_equal(rows.items[i].traffic.lossy_readings, lossy[i]);
    array_free(rows);
}

static void a_time_that_is_left_out_still_takes_back_what_was_resent_before(void **state)
{
    (void)state;
    const int64_t resent[] = {0, 7, 2, 9}, dsacks[] = {0, 7, 12, 1};
    PeerIntervals rows = {0};
    for (int peer = 0; peer < 4; peer++) {
        array_push(rows, (PeerInterval){.peer_host = peer, .traffic = healthy});
        array_last(rows).traffic.resent = resent[peer];
        array_last(rows).traffic.dsacks = dsacks[peer];
    }
    peer_intervals_keep_late_dsacks(&rows);
    Traffic late = NO_TRAFFIC;
    late.dsacks = 10;
    assert_int_equal(rows.count, 1);
    assert_int_equal(rows.items->peer_host, 2);
    assert_memory_equal(&rows.items->traffic, &late, sizeof late);
    array_free(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traffic_is_kept_in_one_row_for_each_peer_and_class),
        cmocka_unit_test(a_reading_is_lossy_once_for_each_peer_host),
        cmocka_unit_test(a_time_that_is_left_out_still_takes_back_what_was_resent_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
