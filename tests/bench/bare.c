/* bare BENCHMARK BYTES TRIALS prints the mean time of a trial, in nanoseconds. */
#include "loops.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc != 4)
        give_up("usage: bare BENCHMARK BYTES TRIALS");
    Loop *loop = loop_for(argv[1]);
    Ends ends = ends_on_host(loop, (int)parse_count(argv[2]));
    long trials = parse_count(argv[3]);

    loop(&ends, ends.bytes > 65536 ? 5 : 1000); /* fixed, so that runs differ only in TRIALS */
    MPI_Barrier(MPI_COMM_WORLD);
    double trial_ns = loop(&ends, trials);
    if (ends.rank == 0)
        printf("%.2f\n", trial_ns);

    free(ends.send);
    free(ends.receive);
    return MPI_Finalize();
}
