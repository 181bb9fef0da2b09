#!/usr/bin/env bats
# For the build without hwloc, UCX, CUDA and NCCL.

load cli/common

@test "it names no optional library" {
    run -0 "$P2PBENCH" --version
    [[ $output == p2pbench* ]]
    run -1 grep -E '^built with:.*(hwloc|ucx|cuda|nccl)' <<<"$output"
}

@test "it measures, saves and reports" {
    launch 2 neighbor_exchange -m 711 -t 20 -o "$BATS_TEST_TMPDIR/runs"
    "$P2PBENCH" report "$BATS_TEST_TMPDIR/runs/run-001" --format json |
        jq -e '.complete and .ranks == 2 and [.sizes[] | .bytes, .trials] == [711, 20]'
}

@test "it refuses what it lacks, and names the library" {
    run -2 launch 2 latency -m 8 --transport ucx
    [[ $output == *'p2pbench: '*UCX* ]]
    run -2 launch 2 latency -m 8 --buffer device
    [[ $output == *'p2pbench: '*CUDA* ]]
    run -2 launch 2 latency -m 8 --bind
    [[ $output == *'p2pbench: '*hwloc* ]]
}
