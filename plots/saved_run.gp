# Lets time.gp and order.gp read a saved run's trials.tsv as it is. style.gp loads this when `run`
# names the run's folder. Stalls are not marked: `p2pbench plot` is what judges them.

sides = 1
table = run . '/trials.tsv'
if_main(value) = strcol('experiment') eq '-' ? value : NaN
trial_time(warmup) = if_main(column('warmup') == warmup ? column('time_ns') / 1e9 : NaN)

if (name eq 'time') {
    # Size 0 has no logarithm, so it stands where half a byte would.
    size_position(bytes) = bytes > 0 ? bytes : 0.5
    stats table using (if_main(size_position(column('bytes')))) nooutput
    set logscale x 2
    set xrange [STATS_min / 1.2:STATS_max * 1.2]
    set xtics ('0 B' 0.5)
    if (STATS_max < 4 * STATS_min && STATS_min >= 1) {
        set for [bytes in sprintf('%.0f %.0f', STATS_min, STATS_max)] \
            xtics add (bytes . ' B' real(bytes))
    } else {
        set for [power = 0:48:2] xtics add \
            (sprintf('%d %s', 2**(power % 10), word('B KiB MiB GiB TiB', power / 10 + 1)) 2.0**power)
    }
}

set logscale y
set format y '%.0s %cs'
