#ifndef P2PBENCH_LAUNCH_FEATURES_H
#define P2PBENCH_LAUNCH_FEATURES_H

#include "base/units.h"

/* The optional libraries in this binary, such as "hwloc ucx", or "none". */
Phrase built_features(void);

/* The MPI that it is linked with. Does not start it. */
Phrase mpi_library_name(void);

#endif
