# What the sections of tests/bench/run share.
# shellcheck disable=SC2034

CASES=(latency rate bandwidth exchange)
read -ra WAYS <<<"${METHODS:-blocking nonblocking synchronous persistent \
    $(echo {put,get}:{flush,fence,pscw}) partitioned}"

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

# use_case NAME [METHOD[:SYNC]] describes the work that all sides then do. Without a method, TRIALS
# take about half a second over shared memory. OSU receives a window into one buffer, so everyone
# does. OSU names its program for the work, if it has one, with the options in OSU_OPTIONS.
use_case() {
    JOB_RANKS=2 OPTIONS=(--reuse-buffer) OSU=bw OSU_OPTIONS=() METHOD=nonblocking SYNC=flush
    BENCHMARK=bandwidth BYTES=8 TRIALS=60000 MESSAGES=64 TRANSPORT=mpi BUFFER=host WRAPPER=() PASSES=''
    case $1 in
    latency)
        TITLE='8 B latency' BENCHMARK=latency TRIALS=600000 MESSAGES=1 OSU=latency METHOD=blocking
        OPTIONS=()
        ;;
    rate) TITLE='8 B message rate' ;;
    bandwidth) TITLE='1 MiB bandwidth' BYTES=1048576 TRIALS=120 ;;
    both_ways) TITLE='1 MiB both ways' BENCHMARK=bibandwidth BYTES=1048576 TRIALS=60 MESSAGES=128 OSU=bibw ;;
    pairs) TITLE='8 B rate of two pairs' JOB_RANKS=4 MESSAGES=128 OSU=mbw_mr ;;
    self)
        BENCHMARK=replay MESSAGES=1 OSU=''
        OPTIONS=(--graph "$HERE/to_self.csv" --start back-to-back)
        ;;
    exchange)
        TITLE='711 B neighbor exchange' BENCHMARK=neighbor_exchange BYTES=711 TRIALS=25000 OSU=''
        JOB_RANKS=$RANKS OPTIONS=(-n $((26 / (RANKS - 1))))
        ;;
    esac
    TRIALS=$(scaled "$TRIALS") OSU=${OSU:+osu_$OSU}
    [[ -z ${2:-} ]] || use_method "$2"
}

use_method() {
    METHOD=${1%:*} TITLE+=", ${1/:/, }"
    OPTIONS+=(--method "$METHOD")
    case $METHOD in
    persistent) OSU+=_persistent ;;
    put | get)
        SYNC=${1#*:} OSU=${OSU/osu/osu_$METHOD} OSU_OPTIONS=(-s "${1#*:}" -w allocate)
        OPTIONS+=(--sync "$SYNC")
        ;;
    partitioned) OSU='' TRIALS=$((BYTES > 8 ? TRIALS : TRIALS / 16 + 1)) ;; # eight messages for one
    *) OSU='' ;;
    esac
}

# Says why, if the library lacks the case's method.
lacks_method() {
    [[ $("$P2PBENCH" "$BENCHMARK" "${OPTIONS[@]}" 2>&1) == *'needs MPI 4'* ]] &&
        skipped "$TITLE: needs MPI 4"
}

# Starts the case's ranks. What they write to stderr is shown only if they fail.
job() {
    "${LAUNCHER[@]}" -n "$JOB_RANKS" "$@" 2>"$SCRATCH/errors" </dev/null ||
        die "$* failed:"$'\n'"$(<"$SCRATCH/errors")"
}

# p2pbench_case WRAPPER... runs the case under env, or another wrapper, and prints CSV.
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
    job "$BENCH/bare" "$BENCHMARK" "$METHOD" "$SYNC" "$BYTES" "$TRIALS"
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
