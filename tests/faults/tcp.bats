# Steady slowness on TCP: each recipe with its control.
load ../mpi/common
load recipes
load try

@test "small socket buffers close the window" {
    needs_emulated_nodes
    try small_sockbuf
    finding tcp-window '.advice | test("8.0 KiB on node1") and test("btl_tcp_rcvbuf")'
}

@test "a slow second interface is named" {
    needs_emulated_nodes
    try wrong_interface -o runs
    finding slow-interface '.advice | test("off mgmt0: --mca btl_tcp_if_include eth0 ")'
    is '.per_host[] | .facts == (.facts + {interfaces: "eth0,mgmt0"})' runs/run-001/run.json
    is '.per_host[] | .settings["mgmt0 MTU"] == "1500" and .facts["TCP line rate"] == null' \
        runs/run-001/run.json
}

@test "a slow direction is named while both are busy" {
    needs_emulated_nodes
    try one_way_slow
    finding slow-direction '.evidence | test("from node1 to node0")'
}

@test "steady loss needs no stall" {
    needs_emulated_nodes
    needs_program nft
    try random_loss --stall-floor 10000 -o runs
    finding tcp-retransmission '.stalls == 0 and .hosts == ["node1"]'
    finding tcp-retransmission '.evidence | contains("Loss was steady")'
    (($(rows runs/run-001/connections.tsv 'c["lossy_readings"] > 0') == 1))
}

@test "reordering is told from loss" {
    needs_emulated_nodes
    SETUP='tc qdisc add dev port0 root handle 1: htb &&
        tc filter add dev port0 parent 1: u32 match u8 4 0xff' emulate 1 1 true ||
        skip "needs the kernel's htb and u32"
    try reordering
    finding tcp-reordering '.hosts == ["node1"]'
}

@test "a link that goes down is not blamed on a queue" {
    needs_emulated_nodes
    try link_flap
    finding link-flap '.hosts == ["node1"]'
}
