load common

@test "a bad option is reported once for the whole job" {
    refused "'abc' is not a size" launch 3 latency -m abc
}

@test "help is printed once for the whole job" {
    run -0 launch 2 latency --help
    [[ $(grep -c '^Usage' <<<"$output") == 1 ]]
}

@test "one rank is not enough" {
    refused 'at least 2 ranks' launch 1 latency
}

@test "a launcher of another MPI is recognised" {
    other=$([[ $(mpi_family "$MPIRUN") == openmpi ]] && echo mpich || echo openmpi)
    wrapper=$(wrapper_of "$other") || skip "needs $other as well"
    MPIRUN=$(launcher_of "$wrapper") run -2 launch 2 latency
    [[ $output == *'launcher started 2 processes, but each is an MPI job of one rank'* ]]
}

@test "neighbors that cannot be met are refused with those that can" {
    refused 'an even number from 2 to 2' launch 3 neighbor_exchange --neighbors 1
    refused 'it can be 0' launch 2 neighbor_exchange --remote 1
    refused 'must have 2' launch 2 neighbor_exchange --grid 2x2
}

@test "a root or a filter that the job lacks is refused" {
    refused 'ranks 0 to 1' launch 2 incast --root 2
    refused 'no messages' launch 2 ring --only between-hosts
}

@test "a bad row of a graph is named by line" {
    printf '0 1\n\n1 7\n' >graph
    refused 'graph, line 3' launch 2 replay --graph graph
}

@test "an output folder that cannot be made is refused" {
    touch file
    refused 'file' launch 2 latency -o file/runs
}

@test "a size that does not fit is refused with the arithmetic, and leaves no run" {
    refused 'not enough memory: at 64 TiB.* 2 ranks take 256 TiB.* free' launch 2 latency -m 64T -o runs
    [[ ! -e runs/run-001 ]]
}

@test "more trials than the disk can hold are refused before the run" {
    refused 'not enough room for -t: .* in runs/run-001, which has .* free' \
        launch 2 latency -m 1:100000:+1 -t 1000000000 -o runs
    [[ ! -e runs/run-001 ]]
    refused 'not enough room for -t' launch 2 latency -m 1:100000:+1 -t 1000000000
}

@test "a sweep that partly fits runs what it can and names the rest" {
    measure 2 latency -m 8,4K,32T,64T -t 2
    is '[.sizes[].bytes] == [8, 4096] and (.skipped_sizes | length) == 2'
    is '.notes[0] | test("32 TiB, 64 TiB")'
}

@test "GPU buffers without a GPU are refused" {
    CUDA_VISIBLE_DEVICES='' refused 'GPU buffers need' launch 2 latency --buffer device
}
