# Where loss is placed, and what --isolate makes of it.
load ../../mpi/common
load ../../faults/recipes

setup() {
    needs_emulated_nodes
    cd "$BATS_TEST_TMPDIR" || return
}

@test "--isolate finds that it takes bursts between hosts, and its command stalls as printed" {
    export QUEUE="$SHALLOW 6k"
    emulate 2 8 "$P2PBENCH" neighbor_exchange --neighbors 8 -m 711 -t 15 --isolate -o runs \
        --format json >results.json
    is '.isolation.experiments | map({(.name): .still_stalls}) | add |
        .repeat and ."between-hosts" and ([."within-host", ."one-pair", .paced] == [false, false, false])'
    is '.sizes[0].trials == 15'
    "$P2PBENCH" report runs/run-001 --format json | cmp - results.json
    smallest=$(jq -r .isolation.smallest_command results.json)
    emulate 2 8 sh -c "$smallest --format json" >results.json
    is '.sizes[0].stalls > 0'
}

@test "--isolate tells steady loss on a bad link from a queue that overflows" {
    needs_program nft
    recipe_random_loss fault --isolate >link.json
    SETUP=$SINGLE_SEGMENTS ROUTE='congctl cubic' QUEUE='tbf rate 200mbit burst 4k limit 30k' \
        emulate 2 1 "$P2PBENCH" bandwidth -m 256K -n 16 -t 12 --isolate -o runs --format json >queue.json
    loses='.isolation.experiments | map({(.name): .still_loses}) | add'
    is "$loses"' | .repeat and ."one-segment"' link.json
    is "$loses"' | .repeat and ."one-segment" == false' queue.json
    "$P2PBENCH" report runs/run-001 --format json | cmp - queue.json
}

@test "among several hosts, loss is placed at the one that packets do not reach" {
    needs_program nft
    rules='add table ip f; add chain ip f c { type filter hook input priority 0; };'
    rules+=' add rule ip f c ip length 785 numgen inc mod 2 == 0 drop'
    SETUP="ip netns exec node3 nft '$rules'" emulate 4 1 \
        "$P2PBENCH" pair_matrix -m 711 -t 3 -w 1 --passes 1 --format json >results.json
    is '.findings[] | select(.cause == "tcp-retransmission") | .hosts == ["node3"]'
}

@test "a large size that loses packets in every trial stalls, also without smaller ones to go by" {
    for limit in 9k 16m; do
        QUEUE="$SHALLOW $limit" emulate 2 4 "$P2PBENCH" neighbor_exchange -m 64K -t 3 -w 1 \
            --format json >$limit.json
    done
    is '.sizes[0].stalls >= 2 and .findings[0].cause == "tcp-retransmission"' 9k.json
    is '.sizes[0].stalls < 2' 16m.json
}
