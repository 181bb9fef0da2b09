#include "system/environment.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>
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

static const char *const tuning_names[] = {
    "OMPI_MCA_*", "UCX_*",       "UCC_*",   "NCCL_*",     "FI_*",
    "MPICH_*",    "MPIR_CVAR_*", "I_MPI_*", "MV2_*",      "MVP_*",
    "PSM2_*",     "PSM3_*",      "HCOLL_*", "OFI_NCCL_*", "CUDA_VISIBLE_DEVICES",
    NULL,
};

static const char *const private_names[] = {
    /* Secrets, in anyone's variables. */
    "*_KEY",
    "*_KEY_*",
    "*TOKEN*",
    "*SECRET*",
    "*PASSWORD*",
    "*CREDENTIAL*",
    "*UUID*",
    /* What launchers tell their ranks. */
    "OMPI_MCA_orte_*",
    "OMPI_MCA_ess*",
    "OMPI_MCA_pmix*",
    "OMPI_MCA_plm*",
    "OMPI_MCA_prte*",
    "OMPI_MCA_initial_wdir",
    "OMPI_MCA_num_*",
    "OMPI_MCA_shmem_RUNTIME_QUERY_hint",
    "OMPI_MCA_cpu_type",
    "OMPI_MCA_*precondition_transports",
    "*_JOBID",
    "*_JOB_ID",
    "*_URI",
    "*_COMM_WORLD_*",
    "*_INTERFACE_HOSTNAME",
    "I_MPI_HYDRA_*",
    "I_MPI_INFO_*",
    "I_MPI_PIN_INFO",
    "NCCL_COMM_ID",
    "NCCL_HOSTID",
    NULL,
};

static bool matches(const char *const *patterns, const char *name)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const Setting *)a)->name, ((const Setting *)b)->name);
}

void tuning_variables(char *const *variables, Settings *settings)
{
    for (; *variables; variables++) {
        char *value = text_copy(*variables), *name = strsep(&value, "=");
        if (value && matches(tuning_names, name) && !matches(private_names, name))
            settings_set(settings, name, value);
        free(name);
    }
    array_sort(*settings, compare_names);
}
