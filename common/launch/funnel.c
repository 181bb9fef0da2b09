#include "launch/funnel.h"

#include "base/units.h"

void job_funnel(const Job *job, const void *records, size_t count, size_t record_size,
                void (*take)(void *records, size_t count, void *context), void *context)
{
    int own_bytes = (int)(count * record_size), most_bytes;
    MPI_Allreduce(&own_bytes, &most_bytes, 1, MPI_INT, MPI_MAX, job->control);
    if (most_bytes == 0)
        return;
    int group = (int)MIN_OF(MAX_OF(4 * MIB / most_bytes, 1), job->ranks);
    size_t listed = job->rank == 0 ? (size_t)job->ranks : 0;
    int *all_bytes = allocate(listed, sizeof(int)), *bytes = allocate(listed, sizeof(int));
    int *offsets = allocate(listed, sizeof(int));
    void *received = allocate(listed ? group : 0, most_bytes);
    MPI_Gather(&own_bytes, 1, MPI_INT, all_bytes, 1, MPI_INT, 0, job->control);

    for (int turn = 0; turn * group < job->ranks; turn++) {
        int total = 0;
        for (int rank = 0; rank < (int)listed; rank++) {
            offsets[rank] = total;
            total += bytes[rank] = rank / group == turn ? all_bytes[rank] : 0;
        }
        MPI_Gatherv(records, job->rank / group == turn ? own_bytes : 0, MPI_BYTE, received, bytes,
                    offsets, MPI_BYTE, 0, job->control);
        if (total > 0)
            take(received, total / record_size, context);
    }
    free(all_bytes);
    free(bytes);
    free(offsets);
    free(received);
}
