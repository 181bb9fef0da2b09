load ../mpi/common
load recipes

setup() {
    needs_emulated_nodes
    cd "$BATS_TEST_TMPDIR" || return
}

@test "--isolate finds that it takes bursts between hosts, and its command stalls as printed" {
    export QUEUE="$SHALLOW 6k"
    emulate 2 8 "$P2PBENCH" neighbor_exchange --neighbors 8 -m 711 -t 15 --isolate -o runs \
        --format json >results.json
    is '.isolation.conclusion | test("need bursts.* between hosts.*Pacing")'
    is '.isolation.experiments | map({(.name): .still_stalls}) | add |
        .repeat and ."between-hosts" and (."within-host" | not)'
    is '.sizes[0].trials == 15'
    "$P2PBENCH" report runs/run-001 --format json | cmp - results.json
    smallest=$(jq -r .isolation.smallest_command results.json)
    emulate 2 8 sh -c "$smallest --format json" >results.json
    is '.sizes[0].stalls > 0'
}

@test "ranks dealt round-robin get the same split, and uneven hosts say theirs" {
    emulate 2 4 --map-by node "$P2PBENCH" neighbor_exchange --neighbors 4 -m 8 -t 1 -w 0 \
        --per-message -o runs --format json >results.json
    is '.messages | .within_host.count == 16 and .between_hosts.count == 16'
    emulate 2 3,5 "$P2PBENCH" neighbor_exchange -m 8 -t 1 --format json >results.json
    is '.pattern == "7 neighbors a rank, 3 to 5 of them on other hosts"'
}

@test "clocks 1000 s apart are brought together within the bound" {
    unshare --map-root-user --time --fork true 2>/dev/null || skip 'needs time namespaces'
    # shellcheck disable=SC2016
    emulate 3 2 sh -c 'h=$(hostname); exec unshare --time --fork --monotonic $((${h#node}*1000)) "$@"' - \
        "$P2PBENCH" neighbor_exchange -m 711 -t 20 --start aligned --per-message -o runs
    # shellcheck disable=SC2016
    is '.clock.error_bound_ns as $bound | .clock.clocks == 3 and
        all(.per_rank[]; (.clock_offset_ns - (.rank / 2 | floor) * 1e12 | fabs) <= $bound)' runs/*/run.json
    bound=$(jq .clock.error_bound_ns runs/*/run.json)
    (($(rows runs/*/messages.tsv "c[\"completed_ns\"] + 2 * $bound < c[\"send_posted_ns\"]") == 0))
    (($(rows runs/*/messages.tsv 'c["completed_ns"] > 500e9') == 0))
}

@test "a hang between hosts names the peer and its host" {
    FAULT=drop FAULT_RANK=3 FAULT_PEER=0 FAULT_BYTES=711 run -4 emulate 2 2 -x FAULT -x FAULT_RANK \
        -x FAULT_PEER -x FAULT_BYTES env LD_PRELOAD="$BIN/shims/fault.so" "$P2PBENCH" ring -m 711 \
        --start barrier -w 0 -t 5 --timeout 2
    [[ $output == *'hang on node0'* ]]
    [[ $output == *'rank 0: in trial 0, waiting to receive from rank 3 on node1'* ]]
}

@test "a firewall that blocks first contact ends the job with status 4" {
    needs_program nft
    rules='add table ip f; add chain ip f c { type filter hook input priority 0; };'
    rules+=' add rule ip f c tcp dport 20000-20100 drop'
    SETUP="ip netns exec node0 nft '$rules'; ip netns exec node1 nft '$rules'" run -4 emulate 2 1 \
        --mca btl_tcp_port_min_v4 20000 --mca btl_tcp_port_range_v4 100 "$P2PBENCH" latency --timeout 1
    [[ $output == *'hang on node'*'first contact'* ]]
}

@test "among several hosts, loss is placed at the one that packets do not reach" {
    needs_program nft
    rules='add table ip f; add chain ip f c { type filter hook input priority 0; };'
    rules+=' add rule ip f c ip length 785 numgen inc mod 2 == 0 drop'
    SETUP="ip netns exec node3 nft '$rules'" emulate 4 1 \
        "$P2PBENCH" pair_matrix -m 711 -t 3 -w 1 --passes 1 --format json >results.json
    is '.findings[] | select(.cause == "tcp-retransmission") | .hosts == ["node3"]'
}

@test "UCX gives up the CPU only where a host's own ranks outnumber its CPUs" {
    needs_feature ucx
    cpus=$(nproc --all)
    ((cpus <= 8 && cpus == $(nproc))) || skip 'needs all CPUs of a machine with at most 8'
    job=(env UCX_TLS=tcp LD_PRELOAD="$BIN/shims/calls.so" "$P2PBENCH" ring -m 8 -t 3 --transport ucx)
    run -0 emulate $((cpus + 1)) 1 "${job[@]}"
    [[ $output != *'called sched_yield'* ]]
    run -0 emulate 1 $((cpus + 1)) "${job[@]}"
    [[ $output == *'called sched_yield'* ]]
}

@test "a large size that loses packets in every trial stalls, also without smaller ones to go by" {
    for limit in 9k 16m; do
        QUEUE="$SHALLOW $limit" emulate 2 4 "$P2PBENCH" neighbor_exchange -m 64K -t 3 -w 1 \
            --format json >$limit.json
    done
    is '.sizes[0].stalls == 3 and .findings[0].cause == "tcp-retransmission"' 9k.json
    is '.sizes[0].stalls < 3' 16m.json
}
