# p2pbench against the bare loops.

# One launch with interleave.c in it, cut into passes of some 10 ms, and of ten trials at least: a
# pass's first trial receives into freshly poisoned memory, which the bare loop never does.
# Prints the medians, over its pairs of batches, of p2pbench's
# mean over the bare loop's, of their difference, and of the bare loop's mean.
interleave() {
    local passes=${PASSES:-$((TRIALS < 600 ? TRIALS / 10 + 1 : 60))}
    local OPTIONS=("${OPTIONS[@]}" --passes "$passes" -o "$SCRATCH/runs" --transport "$TRANSPORT" --buffer "$BUFFER")
    rm -rf "$SCRATCH/runs"
    p2pbench_case "${WRAPPER[@]}" env LD_PRELOAD="$BENCH/turn_$TRANSPORT.so" BARE_BENCHMARK="$BENCHMARK" \
        BARE_METHOD="$METHOD" BARE_SYNC="$SYNC" BARE_BUFFER="$BUFFER" BARE_BYTES="$BYTES" \
        BARE_TRIALS=$((TRIALS / passes)) BARE_LOG="$SCRATCH/bare.log" >/dev/null
    awk -v zero="$(awk -F '[:,]' '/"zero_unix_ns"/ { print $2 }' "$SCRATCH/runs/run-001/run.json")" \
        -f "$HERE/median.awk" -f "$HERE/pair_batches.awk" \
        "$SCRATCH/bare.log" "$SCRATCH/runs/run-001/trials.tsv"
}

# against_bare_loop TARGET
against_bare_loop() {
    [[ $TITLE =~ ${ONLY:-.} ]] || return 0
    take_turns "$ROUNDS" interleave
    cut -d' ' -f1 "$SCRATCH/interleave" | summarise "$TITLE" "$1"
    awk '{ print $3 / 1000 }' "$SCRATCH/interleave" | summarise '  a trial of the bare loop' '' us
}

section_interleaved() {
    local name
    heading "Time over the bare loop's, taking turns within each launch"
    for name in "${CASES[@]}"; do
        use_case "$name"
        against_bare_loop "$(calculate "$BYTES == 8 ? 1.01 : 1.02")"
    done
}

section_methods() {
    local way name
    heading "Each method's time over its own bare loop's, taking turns within each launch"
    for way in "${WAYS[@]}"; do
        for name in latency rate bandwidth; do
            use_case "$name" "$way"
            lacks_method || against_bare_loop 1.02
        done
    done
}

section_launches() {
    local name
    heading "Time over the bare loop's in separate launches, which differ more than the programs do"
    for name in "${CASES[@]}"; do
        use_case "$name"
        take_turns "$ROUNDS" time_p2pbench time_bare
        summarise_ratio "$TITLE" 1.02 time_p2pbench time_bare
    done
}

# Ranks that share a GPU wait for it, once in a trial, as long as 256 MiB take to copy. NCCL takes such
# ranks only as different hosts, and then needs a whole time slice for each message. Both hide what
# p2pbench costs. A rank that sends to itself has the GPU alone, and hides nothing.
gpu_case() {
    use_case "$1"
    TITLE="$2, $1, $3 B" TRANSPORT=$2 BYTES=$3 BUFFER=device
    TRIALS=$(scaled $((2 ** 40 / (BYTES * MESSAGES / 16 + 2 ** 28))))
    [[ $1 != self ]] || TRIALS=$((4 * TRIALS))
    [[ $TRANSPORT == nccl && $(nvidia-smi --list-gpus | wc -l) == 1 ]] || return 0
    # shellcheck disable=SC2016
    WRAPPER=(sh -c 'NCCL_HOSTID=rank$$ exec "$@"' -)
    [[ $1 != self ]] || return 0
    TRIALS=$(scaled $((2 ** 31 / (BYTES + 2 ** 24) / MESSAGES)))
    PASSES=$TRIALS # a batch holds only one such trial
}

section_gpu() {
    local transport name bytes
    heading "Time over the bare loop's on device buffers, taking turns within each launch"
    nvidia-smi --list-gpus 2>/dev/null || { skipped 'needs an NVIDIA GPU' && return; }
    for transport in ${TRANSPORTS:-mpi ucx nccl}; do
        [[ -e $BENCH/turn_$transport.so ]] || { skipped "built without $transport" && continue; }
        for name in latency bandwidth self; do
            for bytes in ${GPU_SIZES:-8 512 16384 1048576 16777216}; do
                gpu_case "$name" "$transport" "$bytes"
                against_bare_loop 1.02
            done
        done
    done
}

trace_case() {
    use_case "$1"
    OPTIONS+=(--per-message)
    TRIALS=$((TRIALS / 4 + 1))
    take_turns "$ROUNDS" interleave
    awk -v messages="$MESSAGES" '{ print $2 / messages }' "$SCRATCH/interleave" |
        summarise "$TITLE" 60 ns differences
}

section_tracing() {
    heading 'Time that a message takes with --per-message, beyond the bare loop, within each launch'
    trace_case latency
    trace_case rate
}
