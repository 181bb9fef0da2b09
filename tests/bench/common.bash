# What the sections of tests/bench/run share.
# shellcheck disable=SC2034

CASES=(latency rate bandwidth exchange)

die() {
    echo "bench: $*" >&2
    exit 2
}

heading() {
    printf '\n%s\n' "$*"
}

skipped() {
    echo "  skipped: $*"
}

# calculate EXPRESSION
calculate() {
    awk "BEGIN { printf \"%.9g\\n\", $1 }"
}

scaled() {
    echo $(($1 * SCALE / 100 + 1))
}

# use_case NAME describes the work that all sides then do. TRIALS take about half a second over
# shared memory. OSU receives a window into one buffer, so everyone does.
use_case() {
    JOB_RANKS=2 OPTIONS=(--reuse-buffer) OSU=osu_bw
    case $1 in
    latency) TITLE='8 B latency' BENCHMARK=latency BYTES=8 TRIALS=600000 OSU=osu_latency OPTIONS=() ;;
    rate) TITLE='8 B message rate' BENCHMARK=bandwidth BYTES=8 TRIALS=60000 ;;
    bandwidth) TITLE='1 MiB bandwidth' BENCHMARK=bandwidth BYTES=1048576 TRIALS=120 ;;
    exchange)
        TITLE='711 B neighbor exchange' BENCHMARK=neighbor_exchange BYTES=711 TRIALS=25000 OSU=''
        JOB_RANKS=$RANKS OPTIONS=(-n $((26 / (RANKS - 1))))
        ;;
    esac
    TRIALS=$(scaled "$TRIALS")
}

# Starts the case's ranks. What they write to stderr is shown only if they fail.
job() {
    "${LAUNCHER[@]}" -n "$JOB_RANKS" "$@" 2>"$SCRATCH/errors" </dev/null ||
        die "$* failed:"$'\n'"$(<"$SCRATCH/errors")"
}

# p2pbench_case WRAPPER... runs the case under env or valgrind, and prints CSV.
p2pbench_case() {
    job "$@" "$P2PBENCH" "$BENCHMARK" -m "$BYTES" -t "$TRIALS" --format csv "${OPTIONS[@]}"
}

# csv_column NAME prints the size and that column, for each row of its input.
csv_column() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
                          { print $at["bytes"], $at[name] }'
}

# These print the mean time of one of the case's trials, in nanoseconds.
time_p2pbench() {
    p2pbench_case env | csv_column mean_us | awk '{ print $2 * 1000 }'
}

time_bare() {
    job "$BENCH/bare" "$BENCHMARK" "$BYTES" "$TRIALS"
}

# take_turns ROUNDS COMMAND... runs each command once a round, beginning with another each time, and
# collects its output in $SCRATCH/COMMAND.
take_turns() {
    local rounds=$1 round turn command
    shift
    for command; do : >"$SCRATCH/$command"; done
    for ((round = 0; round < rounds; round++)); do
        for ((turn = 0; turn < $#; turn++)); do
            command=${*:(round + turn) % $# + 1:1}
            "$command" >>"$SCRATCH/$command"
        done
    done
}

# summarise TITLE TARGET [UNIT [differences]] reads one figure for each launch.
summarise() {
    awk -v title="$1" -v target="$2" -v unit="${3:-}" -v differences="${4:-}" -f "$HERE/summary.awk"
}

# summarise_ratio TITLE TARGET COMMAND COMMAND, from what take_turns collected.
summarise_ratio() {
    paste "$SCRATCH/$3" "$SCRATCH/$4" | awk '{ print $1 / $2 }' | summarise "$1" "$2"
}
