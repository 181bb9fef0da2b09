#include "engine/memory_use.h"

#include "system/budget.h"
#include "system/gpu.h"
#include "system/kernel_file.h"

/* Another job, or a process that an earlier one left behind, shows as a GPU fuller than the rest.
 */
static void note_crowded_gpus(const Job *job, Run *run, int64_t own_free)
{
    int64_t *free_bytes = allocate(job->rank == 0 ? job->ranks : 0, sizeof *free_bytes);
    MPI_Gather(&own_free, 1, MPI_INT64_T, free_bytes, 1, MPI_INT64_T, 0, job->control);
    char *note = job->rank == 0 ? budget_name_crowded_gpus(run, free_bytes) : NULL;
    if (note)
        array_push(run->notes, note);
    free(free_bytes);
}

void memory_use_describe(const Job *job, int64_t gpu_free_before, Run *run)
{
    enum { RESIDENT, GPU_TAKEN, GPU_FREE };
    MPI_Barrier(job->host); /* all have let go of their buffers */
    int64_t gpu_free = gpu_free_before < 0 ? -1 : gpu_free_bytes();
    int64_t most[] = {kernel_file_number("/proc/self", "status", "VmRSS:") * KIB,
                      gpu_free_before - gpu_free, gpu_free};
    MPI_Allreduce(MPI_IN_PLACE, most, COUNT_OF(most), MPI_INT64_T, MPI_MAX, job->control);
    text_append(&run->memory, "once connected, the libraries held up to %s a rank",
                format_amount((double)most[RESIDENT]).text);
    if (most[GPU_FREE] < 0)
        return;
    text_append(&run->memory, " and had taken %s more of a GPU",
                format_amount((double)MAX_OF(most[GPU_TAKEN], 0)).text);
    note_crowded_gpus(job, run, gpu_free);
}
