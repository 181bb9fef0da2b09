# p2pbench against OSU and ucx_perftest, and its sockets against those of Open MPI.

find_osu() {
    [[ ${OSU_DIR:-} ]] && find -L "$OSU_DIR" -name "$1" -type f -executable -print -quit | grep .
}

time_osu() {
    job "$(find_osu "$OSU")" -m "$BYTES:$BYTES" -i "$TRIALS" -x $((TRIALS / 10 + 1)) "${OSU_OPTIONS[@]}" |
        awk -v bytes="$BYTES" -v messages="$MESSAGES" \
            '$1 == bytes { print 1000 * (messages > 1 ? messages * $1 / $2 : $2) }'
}

# against_osu NAME [METHOD[:SYNC]]
against_osu() {
    use_case "$@"
    [[ $OSU && $TITLE =~ ${ONLY:-.} ]] && ((JOB_RANKS <= $(nproc))) || return 0
    # Its one-sided windows give each message a place of its own.
    [[ $METHOD != put && $METHOD != get ]] || OPTIONS=(--method "$METHOD" --sync "$SYNC")
    take_turns "$ROUNDS" time_p2pbench time_osu
    summarise_ratio "$TITLE" 1 time_p2pbench time_osu
    awk '{ print $1 / 1000 }' "$SCRATCH/time_osu" | summarise "  a trial of $OSU" '' us
}

section_osu() {
    local way name
    heading "Time over OSU's, in alternating launches"
    find_osu osu_latency >/dev/null || { skipped 'set OSU_DIR to a build of it' && return; }
    for name in latency rate bandwidth both_ways pairs; do
        against_osu "$name"
    done
    for way in "${WAYS[@]}"; do
        for name in latency rate bandwidth; do
            against_osu "$name" "$way"
        done
    done
}

# Both ends run here, on the first two CPUs that we may use. The client starts only once our own
# server listens.
time_ucx_perftest() {
    local port=$((20000 + RANDOM % 10000)) log=$SCRATCH/server cpus server
    read -ra cpus <<<"$(job sh -c 'grep Cpus_allowed_list /proc/self/status' | awk '{ printf "%d ", $2 }')"
    : >"$log"
    timeout 120 stdbuf -oL ucx_perftest -p "$port" -c "${cpus[1]}" >"$log" 2>&1 &
    server=$!
    until grep -q 'Waiting for connection' "$log"; do
        kill -0 "$server" 2>/dev/null || die "ucx_perftest failed: $(<"$log")"
        sleep 0.05
    done
    timeout 120 ucx_perftest 127.0.0.1 -p "$port" -c "${cpus[0]}" -t tag_lat -s "$BYTES" \
        -n "$TRIALS" -w $((TRIALS / 10 + 1)) -f -v | awk -F, '/^ *[0-9]+,/ { print $4 * 1000 }' ||
        kill "$server"
    wait "$server"
}

section_ucx() {
    local name
    heading "Time with --transport ucx over a bare UCX loop's, taking turns within each launch"
    [[ -e $BENCH/turn_ucx.so ]] || { skipped 'built without UCX' && return; }
    for name in latency rate bandwidth; do
        use_case "$name"
        TRANSPORT=ucx against_bare_loop 1.02
    done
    heading "The same over ucx_perftest's, in separate launches"
    command -v ucx_perftest >/dev/null || { skipped 'needs ucx_perftest' && return; }
    use_case latency
    OPTIONS+=(--transport ucx)
    take_turns "$ROUNDS" time_p2pbench time_ucx_perftest
    summarise_ratio "$TITLE" 1.05 time_p2pbench time_ucx_perftest
}

time_sockets() {
    local OPTIONS=("${OPTIONS[@]}" --transport tcp)
    time_p2pbench
}

time_mpi_over_tcp() {
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo time_p2pbench
}

section_tcp() {
    local name
    heading "Time with --transport tcp over Open MPI's on TCP, in separate launches"
    [[ $(mpi_family "$MPIRUN") == openmpi ]] || { skipped 'needs Open MPI' && return; }
    for name in latency rate bandwidth; do
        use_case "$name"
        TRIALS=$((BYTES > 8 ? TRIALS / 4 + 1 : TRIALS / 30 + 1)) # TCP is that much slower
        take_turns "$ROUNDS" time_sockets time_mpi_over_tcp
        summarise_ratio "$TITLE" 1 time_sockets time_mpi_over_tcp
    done
}

# time_sweep FILE COMMAND... prints the wall time, and keeps the command's output in the file.
time_sweep() {
    local start=$EPOCHREALTIME
    job "${@:2}" >"$1"
    calculate "$EPOCHREALTIME - $start"
}

sweep_p2pbench() {
    time_sweep "$SCRATCH/sweep" "$P2PBENCH" "$BENCHMARK" --format csv "${OPTIONS[@]}"
    csv_column mean_us <"$SCRATCH/sweep" >>"$SCRATCH/our_figures"
}

sweep_osu() {
    time_sweep "$SCRATCH/sweep" "$(find_osu "$OSU")"
    grep '^[0-9]' "$SCRATCH/sweep" >>"$SCRATCH/osu_figures"
}

# report_sweeps TITLE COMMAND FIGURES
report_sweeps() {
    summarise "  $1" '' s <"$SCRATCH/$2"
    awk -f "$HERE/spread.awk" "$SCRATCH/$3" | tee "$SCRATCH/spread_$2" | summarise '    its spread' '' %
}

compare_sweeps() {
    local launches=$((ROUNDS < 2 ? 2 : ROUNDS)) sweep=$BENCHMARK${OPTIONS:+ ${OPTIONS[*]}}
    rm -f "$SCRATCH"/*_figures
    if ! find_osu "$OSU" >/dev/null; then
        take_turns "$launches" sweep_p2pbench
        report_sweeps "$sweep" sweep_p2pbench our_figures
        return
    fi
    take_turns "$launches" sweep_p2pbench sweep_osu
    report_sweeps "$sweep" sweep_p2pbench our_figures
    report_sweeps "$OSU" sweep_osu osu_figures
    summarise_ratio "wall time over OSU's" 0.667 sweep_p2pbench sweep_osu
    summarise_ratio "spread over OSU's" 1 spread_sweep_p2pbench spread_sweep_osu
}

section_sweeps() {
    local name
    heading 'Default sweeps: wall time, and the spread of the means between two launches'
    for name in latency bandwidth; do
        use_case "$name"
        OPTIONS=()
        compare_sweeps
    done
    OPTIONS=(--reuse-buffer) # OSU's work
    compare_sweeps
    find_osu osu_latency >/dev/null || skipped 'OSU: set OSU_DIR to a build of it'
}
