/* What the libraries themselves hold, once the ranks are connected. */
#ifndef P2PBENCH_ENGINE_MEMORY_USE_H
#define P2PBENCH_ENGINE_MEMORY_USE_H

#include "launch/control.h"

/* Collective. Sets the run's `memory`, and notes GPUs that are fuller than the rest.
 * `gpu_free_before` is from before the transport opened, or -1 on a rank without a GPU. */
void memory_use_describe(const Job *job, int64_t gpu_free_before, Run *run);

#endif
