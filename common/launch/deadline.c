#include "launch/deadline.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/error.h"
#include "system/environment.h"

static char report[512];

static void expire(int signal_number)
{
    (void)signal_number;
    (void)!write(STDERR_FILENO, report, strlen(report));
    sleep(1); /* the first exit ends the job, so let the other hosts speak */
    launcher_exit(STATUS_HANG);
}

void deadline_set(int64_t timeout_ns, int ranks, const char *where)
{
    if (timeout_ns == 0)
        return;
    /* The whole phase has one limit, and ranks that share cores take long to get through it. */
    unsigned seconds = (unsigned)MIN_OF(timeout_ns / SECOND + 3 + ranks / 10, INT_MAX);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    if (launcher_local_rank() <= 0)
        snprintf(report, sizeof report, "p2pbench: hang on %s: no progress for %u s %s\n", host,
                 seconds, where);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = expire}, NULL);
    alarm(seconds);
}

void deadline_clear(void)
{
    alarm(0);
}
