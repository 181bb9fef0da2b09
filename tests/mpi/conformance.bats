# shellcheck disable=SC2030,SC2031
load common

@test "MPI conforms with host buffers" {
    JOBS=4 run -0 "$ROOT/tests/conformance" mpi host
    [[ $output != *skipped* ]]
}

# conforms REFUSALS OPTION...: two of the refusals are the collectives'.
conforms() {
    JOBS=4 run -0 "$ROOT/tests/conformance" mpi host "${@:2}"
    [[ $(grep -c '^skipped' <<<"$output") == "$1" ]]
}

@test "two-sided methods conform, but for what they refuse" {
    conforms 2 --method synchronous
    conforms 3 --method blocking --queue-depth 20
    conforms 3 --method nonblocking --datatype vector:16:48
    conforms 3 --method persistent --rotate-buffers fresh
}

@test "partitioned calls conform" {
    run launch 2 latency --method partitioned -m 8 -t 1
    [[ $output != *'needs MPI 4'* ]] || skip 'needs MPI 4'
    conforms 3 --method partitioned
}

@test "one-sided methods conform under each synchronization" {
    conforms 3 --method put
    conforms 4 --method get --sync fence --datatype vector:3:5
    [[ $(mpi_family "$MPIRUN") == mpich ]] && refusals=5 || refusals=4 # the graph has steps
    conforms "$refusals" --method put --sync pscw --window create --rotate-buffers 8M
}

@test "threads conform, also in cold buffers" {
    conforms 1 --threads 2 --rotate-buffers 8M
}

@test "UCX conforms with host buffers" {
    needs_feature ucx
    JOBS=4 run -0 "$ROOT/tests/conformance" ucx host
    [[ $(grep -c '^skipped' <<<"$output") == 2 ]]
}

@test "every transport conforms with GPU buffers" {
    needs_gpu
    "$ROOT/tests/gpu"
}

@test "UCX says which transports it chose" {
    needs_feature ucx
    measure 2 latency -m 8 -t 5 --transport ucx
    is '(.ucx_lanes | test("^[a-z_]+/")) and (.libraries.ucx | test("^UCX 1"))'
}

@test "UCX and NCCL are not linked, and a UCX that lacks a function is refused" {
    needs_feature ucx
    needs_open_mpi
    needs_program readelf
    readelf --dynamic "$P2PBENCH" >needed
    grep NEEDED needed | grep libmpi
    run -1 grep -E 'lib(uc[pstm]|nccl)' needed
    cp "$BIN/shims/cuda_driver.so" libucp.so.0
    OMPI_MCA_pml=ob1 OMPI_MCA_osc=^ucx OMPI_MCA_btl=self,vader OMPI_MCA_coll=^ucc,hcoll \
        refused 'UCX.*LD_LIBRARY_PATH' mpi_run 2 env LD_LIBRARY_PATH="$PWD:${LD_LIBRARY_PATH:-}" \
        "$P2PBENCH" latency -m 8 --transport ucx
}

@test "UCX is told how many ranks share the host" {
    needs_feature ucx
    OMPI_MCA_pml=ob1 OMPI_MCA_osc=^ucx UCX_LOG_LEVEL=debug run -0 launch 3 ring -m 8 -t 1 --transport ucx
    [[ $output == *'estimated number of endpoints per node is 3'* ]]
}

# sends_of ARG...: the sends that carry the payload of two ranks.
sends_of() {
    launch_with_shim calls 2 "$@" -m 8,64K -t 3 2>told >/dev/null || return
    grep -o 'MPI_.*' told | sort -u | xargs
}

@test "a method makes the calls that it names, traced or not" {
    [[ $(sends_of bandwidth) == 'MPI_Isend MPI_Send' ]]
    [[ $(sends_of bandwidth --method blocking --per-message) == MPI_Send ]]
    [[ $(sends_of bandwidth --method synchronous --per-message) == 'MPI_Issend MPI_Send' ]]
    [[ $(sends_of latency --method synchronous) == MPI_Ssend ]]
    [[ $(sends_of latency --method nonblocking) == MPI_Isend ]]
    [[ $(sends_of ring --in-flight 1) == MPI_Issend ]]
    [[ $(sends_of ring --method blocking) == MPI_Sendrecv ]]
    [[ $(sends_of latency --method persistent) == MPI_Send_init ]]
    [[ $(sends_of bandwidth --method put) == 'MPI_Put MPI_Win_flush' ]]
    [[ $(sends_of latency --method get --sync fence) == 'MPI_Get MPI_Win_fence' ]]
    [[ $(sends_of ring --method put --sync pscw --per-message) == 'MPI_Put MPI_Win_complete' ]]
}

@test "a message of over 4 GiB arrives whole" {
    (($(awk '/^MemAvailable/ { print int($2 / 2^20) }' /proc/meminfo) >= 12)) ||
        skip 'needs 12 GiB of free memory'
    measure 2 bandwidth -m 4294967297 -n 1 -t 1 -w 0
    is '[.sizes[].bytes] == [4294967297]'
}

@test "a wrong byte fails the run and is named" {
    FAULT=corrupt FAULT_RANK=1 FAULT_BYTES=711 run -1 launch_with_shim fault 2 ring -m 64,711 -t 3
    [[ $output == *'p2pbench: '*'711 B'*'rank 1'*'rank 0'*'byte 710'* ]]
}

@test "no gate passes a saved run that had a wrong byte" {
    FAULT=corrupt FAULT_RANK=1 FAULT_BYTES=711 run -1 launch_with_shim fault 2 ring -m 711 -t 3 -o runs
    run -3 "$P2PBENCH" report runs --fail-on stall --stall-floor 60s
    open_run runs/run-001
    is '(.complete | not) and any(.notes[]; test("711 B.*byte 710"))'
}

@test "a byte that never came fails the run, also in a reused buffer" {
    FAULT=shorten FAULT_BYTES=711 run -1 launch_with_shim fault 3 incast -m 711 -t 3 --reuse-buffer
    [[ $output == *'p2pbench: '*'byte 710'* && $output != *0x* ]] # no wrong value to show
}

@test "one wrong payload in seven fails the default check, however trials are started" {
    export FAULT_RANK=0 FAULT_BYTES=711 FAULT_EVERY=7
    local -x "$QUICK_ENDING"
    FAULT=corrupt run -1 launch_with_shim fault 2 latency -m 711 -t 2100 -w 1
    FAULT=shorten run -1 launch_with_shim fault 2 latency -m 711 -t 2100 -w 1
    FAULT=corrupt run -1 launch_with_shim fault 2 latency -m 711 --duration 300ms
    FAULT=shorten run -1 launch_with_shim fault 2 ring -m 711 -t 21 -w 1 --rotate-buffers 1M
    FAULT=corrupt FAULT_EVERY=1 FAULT_AT=41 run -1 launch_with_shim fault 2 ring -m 711 -t 100 -w 1 \
        --start barrier
}

@test "a byte that only the last trial misses fails a size that is too slow for spot checks" {
    # Each visit has 80 us, and so two trials. The fault is in the first visit's second.
    local -x "$QUICK_ENDING"
    FAULT=shorten FAULT_RANK=0 FAULT_BYTES=16777216 FAULT_AT=3 run -1 launch_with_shim fault 2 \
        bandwidth -m 16M -n 1 -w 1 --passes 5000
    [[ $output == *'byte 16777215'* ]]
}

@test "--check every finds a single bad trial, and --check off looks at none" {
    export FAULT=corrupt FAULT_RANK=0 FAULT_BYTES=711
    FAULT_AT=5 run -1 launch_with_shim fault 2 latency -m 711 -t 20 -w 1 --check every
    run -0 launch_with_shim fault 2 latency -m 711 -t 20 --check off
}
