#include "system/environment.h"

#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/units.h"

static int first_number(const char *const *names)
{
    for (; *names; names++) {
        int64_t value;
        const char *text = getenv(*names);
        if (text && parse_integer(text, &value) && value >= 0 && value <= INT_MAX)
            return (int)value;
    }
    return -1;
}

/* Slurm's variables come last: every rank that mpirun starts inherits those of its daemon. */

int launcher_rank(void)
{
    return first_number((const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                         "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID", NULL});
}

int launcher_size(void)
{
    return first_number((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE",
                                         "SLURM_STEP_NUM_TASKS", NULL});
}

int launcher_local_rank(void)
{
    return first_number((const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                         "MV2_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK",
                                         "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID",
                                         NULL});
}

/* MPICH's launcher kills the other ranks at the first exit, and may report their signal in place of
 * the status. It takes the status from this request, which is what MPI_Abort would send it. */
void launcher_exit(int status)
{
    int channel = first_number((const char *[]){"PMI_FD", NULL});
    char request[] = "cmd=abort exitcode=0\n";
    request[sizeof request - 3] = (char)('0' + status);
    if (channel >= 0 && send(channel, request, sizeof request - 1, MSG_NOSIGNAL) > 0)
        sleep(1);
    _exit(status);
}
