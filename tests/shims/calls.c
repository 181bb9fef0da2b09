/* Says on stderr, once for each, which of MPI's sends carried payload, and whether the program
 * itself gave up the CPU, as opposed to its libraries. */
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void tell(const char *call, bool *told)
{
    if (!*told)
        fprintf(stderr, "called %s\n", call);
    *told = true;
}

#define WATCH(call, arguments)                                                                     \
    {                                                                                              \
        static bool told;                                                                          \
        if (comm == MPI_COMM_WORLD)                                                                \
            tell(#call, &told);                                                                    \
        return P##call arguments;                                                                  \
    }

#define WATCH_BLOCKING(call)                                                                       \
    int call(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)  \
        WATCH(call, (buf, count, datatype, dest, tag, comm))

#define WATCH_POSTED(call)                                                                         \
    int call(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,  \
             MPI_Request *request) WATCH(call, (buf, count, datatype, dest, tag, comm, request))

WATCH_BLOCKING(MPI_Send)
WATCH_BLOCKING(MPI_Ssend)
WATCH_POSTED(MPI_Isend)
WATCH_POSTED(MPI_Issend)

int sched_yield(void)
{
    static bool told;
    Dl_info caller;
    if (!told && dladdr(__builtin_return_address(0), &caller) && !strstr(caller.dli_fname, ".so"))
        tell("sched_yield", &told);
    return (int)syscall(SYS_sched_yield);
}
