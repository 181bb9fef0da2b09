# The rules, on runs that were recorded with real faults: the cause, where it lies, the fact that
# decides it and what to do. tests/cluster/faults plants the same faults afresh.
load ../mpi/common
load recipes
load try

RECORDED=$ROOT/tests/fixtures/faults

# recorded RECIPE HOSTS [OPTION...]: that recipe's fault is found on those hosts, and not in its
# control, where one was recorded.
recorded() {
    open_run "$RECORDED/$1" "${@:3}"
    expect_fault "$1"
    finding "${CAUSE_OF[$1]}" "(.hosts | join(\" \")) == \"$2\" and .remedies != []"
    [[ -d $RECORDED/$1_control ]] || return 0
    "$P2PBENCH" report "$RECORDED/$1_control" "${@:3}" --format json >control.json
    expect_control "$1" control.json
}

# decided_by CAUSE NAME FILTER: it is the worst finding, and that is its first fact.
decided_by() {
    is ".findings[0] | .cause == \"$1\" and (.facts[0] | .name == \"$2\" and ($3))"
}

@test "a shallow queue loses packets, which pacing would spare it" {
    recorded shallow_queue 'node0 node1'
    decided_by tcp-retransmission stuck '.observed == 13'
    finding tcp-retransmission '.stalls == 13 and .time_share > 0.9'
    remedy tcp-retransmission '.options == ["--in-flight", "1"]'
}

@test "incast loses packets on the way to the root" {
    recorded incast node0
    decided_by tcp-retransmission stuck '.observed == 15'
    finding tcp-retransmission 'all(.remedies[].options[]; . != "--in-flight")' # one send a rank
}

@test "loss at one size follows that size, and a ping-pong cannot be paced" {
    recorded one_size node1
    decided_by tcp-retransmission stuck '.observed == 6'
    fact tcp-retransmission resent_by_host '.hosts == ["node0"] and .observed == 6'
    finding tcp-retransmission '.sizes == [711] and all(.remedies[].options[]; . != "--in-flight")'
    is '.stalls_follow == "size" and all(.findings[]; .cause != "protocol-switch")'
}

@test "steady loss needs no stall" {
    recorded random_loss node1 --stall-floor 10s
    finding tcp-retransmission '.stalls == 0 and .time_share == null'
    finding tcp-retransmission '.remedies[0].options == ["--isolate"]'
    fact tcp-retransmission steady_loss '.observed > 0.002 and .observed < 0.01'
}

@test "offloads that are off are named with their host, at no stated cost" {
    recorded offloads_off node1
    finding host-setup '.time_share == null and .facts[0].subject == "eth0"'
}

@test "a small send that waits for its receiver to enter MPI is that rank's delay" {
    open_run "$RECORDED/late_receiver"
    is '[.findings[] | select(.stalls > 0) | [.cause, .ranks, .stalls]] == [["late-sender", [2], 4]]'
}

@test "reordering is told from loss" {
    recorded reordering node1
    decided_by tcp-reordering resent_needlessly '.observed > 0.005 and .observed < 0.02'
}

@test "a link that goes down is not blamed on a queue" {
    recorded link_flap node1
    decided_by link-flap carrier_changes '.observed == 2 and .subject == "eth0"'
}

@test "Nagle's algorithm waits for delayed ACKs" {
    recorded nagle node0
    decided_by delayed-ack delayed_acks '.observed == 30'
    remedy delayed-ack '.set == {OMPI_MCA_btl_tcp_use_nagle: "0"}'
}

@test "first contact is shown when warm-up is off" {
    recorded cold_start ''
    decided_by first-contact first_barrier '.observed > 10 * .reference'
}

@test "TCP within a host is noticed" {
    recorded local_tcp node0
    decided_by tcp-within-host local_tcp_bytes '.observed >= 2 * 30 * 711'
    remedy tcp-within-host '.unset == ["OMPI_MCA_btl"]'
}

@test "small socket buffers close the window" {
    recorded small_sockbuf node1
    decided_by tcp-window window_limited '.observed > 0.4'
    fact tcp-window largest_window '.reference == 8192'
    remedy tcp-window '.set.OMPI_MCA_btl_tcp_rcvbuf == "0"'
}

@test "a slow second interface is named" {
    recorded wrong_interface 'node0 node1'
    decided_by slow-interface interface_speed '.subject == "mgmt0" and .observed < 25'
    remedy slow-interface '.set == {OMPI_MCA_btl_tcp_if_include: "eth0"}'
}

@test "a slow direction is named with its rate" {
    recorded one_way_slow 'node0 node1'
    decided_by slow-direction one_way_speed '(.subject | test("node1.*node0")) and .observed < 12.5'
}

@test "a slow host is a column of the pair matrix" {
    recorded slow_host node2
    decided_by slow-host pair_alone '.observed > 2600'
}

@test "a slow link is a cell of it" {
    recorded slow_link 'node1 node3'
    decided_by slow-link pair_alone '.observed > 5200'
}

@test "pairs that only wait for a CPU are neither" {
    open_run "$RECORDED/crowded_pairs"
    expect_control slow_host results.json
    names_cause cpu-contention <results.json
}

@test "a link at a quarter of its line rate is found, and trips its gate" {
    recorded half_speed node0
    decided_by below-line-rate line_rate_share '.observed > 0.2 and .observed < 0.25'
    fact below-line-rate wire_time '.reference == 5242.88'
    run -3 "$P2PBENCH" report "$RECORDED/half_speed" --fail-on tcp-window,below-line-rate
    run -0 "$P2PBENCH" report "$RECORDED/half_speed" --fail-on below-line-rate --link-rate 100Mbit
}

@test "a deep queue under load has a large impact" {
    recorded deep_queue ''
    decided_by slow-under-load loaded_time '.observed > 10000 and .reference < 1000'
}

@test "a transfer that waits for its rank is named, with the setting that moves it" {
    recorded no_overlap ''
    decided_by no-progress overlap '.observed < 0.1'
    finding no-progress '.time_share > 0.4 and .time_share <= 0.5'
    remedy no-progress '.set == {OMPI_MCA_btl_tcp_progress_thread: "1"}'
}

@test "a sleep of 205 ms is not blamed on TCP" {
    recorded sleep node1
    decided_by paused-rank asleep '(.observed - 205000 | fabs) < 1000'
    finding paused-rank '.ranks == [5]'
}

@test "steal time on another host does not explain a sleep" {
    cp -r "$RECORDED/sleep" run
    awk -F '\t' -v OFS='\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR > 1 && $1 == 0 { $at["steal_ns"] = $at["end_ns"] - $at["start_ns"] } 1' \
        "$RECORDED/sleep/counters.tsv" >run/counters.tsv
    open_run run
    finding paused-rank '.ranks == [5]'
}

@test "two ranks on one core contend for it" {
    recorded one_core vm
    fact shared-core threads_on_cores '.observed == 2 and .reference == 1'
    fact cpu-contention run_queue_share '(.observed - 0.5 | fabs) < 0.01'
    remedy shared-core '.placing == "on-cores"'
}

@test "a CPU quota throttles" {
    recorded quota vm
    is '.findings[0].cause == "cpu-throttling"'
    fact cpu-throttling throttled_periods '.observed == 16'
}

@test "a run that settles says so, with its page faults" {
    recorded settling vm
    decided_by settling first_trials '.events == 11 and .observed > 10 * .reference'
    fact settling early_faults '.observed == 11 * 12000'
}

@test "a daemon is found with its period and rank, which a merely busy machine lacks" {
    recorded periodic_daemon vm
    decided_by cpu-contention waited_for_cpu '(.observed / .events - 30000 | fabs) < 3000'
    open_run "$RECORDED/settling_control"
    names_cause cpu-contention <results.json
    expect_control periodic_daemon results.json
}

@test "a progress thread that shares the rank's core is named" {
    open_run "$RECORDED/progress_thread"
    fact cpu-contention own_thread '.rank == 1 and .observed > 0.8 * .reference'
    remedy cpu-contention '.unset == ["MPIR_CVAR_ASYNC_PROGRESS"]'
    open_run "$RECORDED/one_core"
    is 'all(.findings[].facts[]; .name != "own_thread")'
}

@test "spikes that no counter explains are jitter" {
    recorded spins vm
    decided_by jitter spike_share '.events == 8'
    fact jitter ruled_out '.value == "paused-rank"'
    remedy jitter '.options == ["--per-message"] and .diagnoses'
}

@test "page faults in every trial are found, with their rank" {
    recorded fresh_memory vm
    decided_by page-faults steady_faults '(.observed - 64 | fabs) < 2'
    finding page-faults '.ranks == [1]'
}

@test "a slow spell has its ratio and its time of day" {
    recorded slow_spell ''
    decided_by slow-spell slow_period_ratio '(.observed - 4 | fabs) < 0.5'
    finding slow-spell '.from < .until'
}

@test "a dense sweep finds the eager limit to the byte" {
    recorded eager_limit ''
    decided_by protocol-switch step '.bytes == 4041'
    remedy protocol-switch '.set.OMPI_MCA_btl_vader_eager_limit // "0" | tonumber > 4096'
}

@test "a misspelt variable is named, with the name that was meant" {
    recorded misspelt_variable vm
    decided_by unknown-setting unknown_variable '.subject == "OMPI_MCA_btl_vader_eager_limt"'
    remedy unknown-setting '.set == {OMPI_MCA_btl_vader_eager_limit: "32768"} and
        .unset == ["OMPI_MCA_btl_vader_eager_limt"]'
}

@test "a costly setting is named" {
    recorded costly_variable 'node0 node1'
    fact costly-setting costly_value '.subject == "OMPI_MCA_btl_tcp_use_nagle" and .value == "1"'
    remedy costly-setting '.unset == ["OMPI_MCA_btl_tcp_use_nagle"]'
}

@test "a variable on one host names that host" {
    recorded env_one_host node1
    fact settings-differ values '.subject == "UCX_RNDV_THRESH"'
    remedy settings-differ '.unset == ["UCX_RNDV_THRESH"]'
}

@test "a sysctl and a route of one host name that host" {
    recorded tcp_one_host node1
    finding settings-differ '[.facts[].subject] == ["net.ipv4.tcp_mtu_probing", "route options"]'
}

@test "unmatched messages are counted, in the queue of the rank that has them" {
    recorded unmatched_messages vm
    fact long-match-queue unexpected_messages '.observed == 5000 and .rank == 1'
}

@test "RDMA retries are named with the host that resent, and not in the control" {
    open_run "$RECORDED/rdma_loss_no_stall"
    decided_by rdma-retry host_port_count '.observed == 17 and .hosts == ["node1"]'
    open_run "$RECORDED/rdma_control"
    run -1 blames_network <results.json
}

@test "resending that no counter sees is unexplained, and is not ruled out" {
    open_run "$RECORDED/rdma_ud"
    fact unexplained not_counted '.value == "rdma-retry"'
    remedy unexplained '.options == ["--isolate"] and .diagnoses'
}

@test "an application that loses packets is told from one with a late rank" {
    open_run "$ROOT/tests/fixtures/recordings/lammps_9k"
    is '.findings[0].cause == "tcp-retransmission"'
    open_run "$ROOT/tests/fixtures/release-2/recording"
    finding late-sender '.ranks == [1] and .hosts == ["node0"]'
    run -1 names_cause tcp-retransmission <results.json
}
