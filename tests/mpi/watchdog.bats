load common

saved_run_is_incomplete() {
    "$P2PBENCH" report runs/run-001 --format json >results.json
    is '(.complete | not) and .sizes[0].trials > 0'
}

@test "a lost message ends the job with status 4 and names who waits for whom" {
    FAULT=drop FAULT_RANK=1 FAULT_PEER=2 FAULT_BYTES=711 FAULT_AT=3 run -4 launch_with_shim fault 3 \
        neighbor_exchange -m 64,711 --order ascending -t 5 -w 0 --timeout 2 -o runs
    [[ $output == *'p2pbench: hang '*'711 B'* ]]
    grep 'rank 2: .*trial 2.*receive.*rank 1' <<<"$output"
    "$P2PBENCH" report runs/run-001 --format json >results.json
    is '.complete | not'
    run -3 "$P2PBENCH" report runs/run-001 --fail-on stall --stall-floor 60s
    [[ $output == *'--fail-on: runs/run-001 '* ]]
}

@test "a ping-pong that hangs in its reply is waiting to send" {
    FAULT=sleep FAULT_MS=60000 FAULT_RANK=1 FAULT_BYTES=711 FAULT_AT=5 run -4 launch_with_shim fault 2 \
        latency -m 711 -t 20 -w 1 --passes 1 --timeout 2
    grep 'rank 1: .*send.*rank 0' <<<"$output"
}

@test "a hang in a trial that is only verified names its peer too" {
    FAULT=drop FAULT_RANK=1 FAULT_BYTES=711 FAULT_AT=23 run -4 launch_with_shim fault 2 \
        latency -m 711 -t 20 -w 1 --passes 1 --timeout 2
    grep 'rank 0: .*receive.*rank 1' <<<"$output"
    grep 'rank 1: .*barrier' <<<"$output"
}

@test "a stopped rank is named" {
    start_endless_job latency -m 64K --timeout 2
    kill -STOP "${RANKS[1]}"
    for _ in {1..300}; do
        grep -q 'not running' job.err && break
        sleep 0.1
    done
    kill -CONT "${RANKS[1]}" 2>/dev/null || true
    wait_for_job
    ((JOB_STATUS == 4))
    grep -E 'rank [01]: not running' job.err
    saved_run_is_incomplete
}

@test "a slow run that progresses is left alone" {
    FAULT=sleep FAULT_MS=500 FAULT_RANK=0 FAULT_BYTES=711 \
        run -0 launch_with_shim fault 2 latency -m 711 -t 9 -w 0 --timeout 3
}

@test "after Ctrl-C the run opens" {
    start_endless_job latency -m 64K
    kill -TERM "$JOB" # a job in the background ignores INT; the launcher treats the two alike
    wait_for_job
    saved_run_is_incomplete
}

@test "after kill -9 every row that was flushed is read" {
    start_endless_job latency -m 64K
    sleep "0.$((RANDOM % 5))"
    kill -KILL "${RANKS[@]}"
    wait_for_job
    saved_run_is_incomplete
    head -n "$(wc -l <runs/run-001/trials.tsv)" runs/run-001/trials.tsv >whole-rows
    is ".sizes[0].trials == $(rows whole-rows 'c["bytes"] == 65536 && !c["warmup"]')"
}

@test "a full disk ends the job with its results and one message, and the run opens" {
    unshare --map-root-user --mount true 2>/dev/null || skip 'needs user namespaces'
    mkdir small
    prepare_launcher
    # shellcheck disable=SC2016
    run -1 with_time_limit unshare --map-root-user --mount bash -c \
        'mount -t tmpfs -o size=200k none small; "$@"; status=$?; cp -r small runs; exit $status' \
        - "${LAUNCHER[@]}" -n 2 "$P2PBENCH" latency -m 8 -t 1000000 -o small
    [[ $(grep -c '^p2pbench: .*No space left' <<<"$output") == 1 ]]
    [[ $output == *median*' 8 B '* && $output == *incomplete* && $output != *Saved* ]]
    saved_run_is_incomplete
}

@test "a run whose folder is renamed prints its results, and fails" {
    (
        for _ in {1..600}; do
            [[ -e runs/run-001/run.json ]] && grep -q 711 runs/run-001/trials.tsv && break
            sleep 0.05
        done
        mv runs moved
    ) 3>&- &
    FAULT=sleep FAULT_MS=500 FAULT_RANK=0 FAULT_BYTES=711 run -1 --separate-stderr \
        launch_with_shim fault 2 latency -m 711 -t 9 -w 0 -o runs --format json
    jq -e '.complete and .sizes[0].trials == 9' <<<"$output"
    [[ ${stderr?} == *'p2pbench: '*runs/run-001/run.json* ]]
}
