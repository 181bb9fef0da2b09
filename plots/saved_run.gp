# Lets time.gp and order.gp read a saved run's trials.tsv as it is. style.gp loads this when `run`
# names the run's folder. Stalls are not marked: `p2pbench plot` is what judges them.

sides = 1
table = run . '/trials.tsv'
trial_time(warmup) = strcol('experiment') eq '-' && column('warmup') == warmup \
    ? column('time_ns') / 1e9 : NaN

set logscale y
set format y '%.0s %cs'
