# tune on faults that are planted for real. Each fix must also work in a plain launch.
# shellcheck disable=SC2016,SC2030,SC2031

load ../mpi/common
load ../faults/recipes

setup() {
    needs_emulated_nodes
    cd "$BATS_TEST_TMPDIR" || return
    export LAUNCH_TIMEOUT=400 MPIRUN
    NODES=$ROOT/tests/emulate-nodes
}

mean_time() {
    with_time_limit "$@" --format json | jq '[.sizes[].time_us.mean | log] | add / length | exp'
}

# mends FILTER LAUNCHER... -- ARG...: the filter is true of the fix, which at least halves the time
# when it is pasted before the program.
mends() {
    local filter=$1 launcher=() wrapper options
    shift
    while [[ $1 != -- ]]; do
        launcher+=("$1") && shift
    done
    with_time_limit "$P2PBENCH" tune --budget "${BUDGET:-2m}" -o search -- "${launcher[@]}" "$P2PBENCH" "${@:2}" >fix.txt
    open_run search
    is ".tune.fix | . != null and ($filter)"
    eval "wrapper=($(grep '^  env ' fix.txt || true))"
    mapfile -t options < <(jq -r '.tune.fix.options[]' results.json)
    before=$(mean_time "${launcher[@]}" "$P2PBENCH" "${@:2}")
    after=$(mean_time "${launcher[@]}" "${wrapper[@]}" "$P2PBENCH" "${@:2}" "${options[@]}")
    jq -en "$after < $before / 2"
}

@test "small socket buffers on the launcher's line are lifted, and plain sockets blame the library" {
    mends 'tostring | test("btl_tcp_rcvbuf")' "$NODES" 2 1 --mca btl_tcp_sndbuf 4096 \
        --mca btl_tcp_rcvbuf 4096 -- bandwidth -m 16K,256K -n 8
    is '.tune.slow_layer == "library"'
}

@test "a value in a site's file is overridden with the library's default" {
    echo 'btl_tcp_max_send_size = 256' >site.conf
    echo 'btl_tcp_rdma_pipeline_frag_size = 1024' >>site.conf
    export OMPI_MCA_mca_base_param_files=$PWD/site.conf
    export OMPI_MCA_mtl=^ofi # or a move to libfabric would mend it too
    mends '.set | keys | any(test("btl_tcp"))' "$NODES" 2 1 -- latency -m 1M -t 30
}

@test "a variable that one host has is unset" {
    needs_feature ucx
    export UCX_TLS=tcp,self UCX_NET_DEVICES=eth0
    mends '.unset | index("UCX_RNDV_THRESH")' "$NODES" 2 1 \
        bash -c '[[ $(hostname) != node1 ]] || export UCX_RNDV_THRESH=1; exec "$@"' - \
        -- latency --transport ucx -m 8,2K -t 1000
}

@test "the stalls of a shallow queue are ended without root, at a cost that is stated" {
    export QUEUE="$SHALLOW 9k"
    mends '.stalls_after < .stalls_before / 10' "$NODES" 2 8 -- neighbor_exchange -m 711 -t 10
    is '.tune.checked_sizes | max > 711'
}

@test "a search runs inside a Slurm allocation, under srun" {
    needs_slurm
    export OMPI_MCA_btl_tcp_sndbuf=4096 OMPI_MCA_btl_tcp_rcvbuf=4096
    in_slurm 2 salloc --quiet -N 2 -n 2 -c 2 "$P2PBENCH" tune --budget 90s --format json -- \
        srun --mpi=pmix -K --cpu-bind=none --label "$P2PBENCH" bandwidth -m 256K -n 8 >results.json
    is '.tune | .fix.ratio < 0.5 and (.fix | tostring | test("btl_tcp_rcvbuf")) and .slow_layer == "library"'
}
