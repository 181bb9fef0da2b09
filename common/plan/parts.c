#include "plan/parts.h"

/* nccl-tests keeps every part aligned to this, and unaligned ones take slower kernels. */
enum { NCCL_TESTS_PART_MULTIPLE = 16 };

const PartsOptions parts_initial;

const Option parts_option_list[] = {
    {"total", NULL, "a size is the whole buffer, as in nccl-tests, not one message", &flag_value,
     offsetof(PartsOptions, total), .traits = OPTION_SAVED},
    {0},
};

bool parts_configure(Pattern *pattern, Error *error)
{
    (void)error;
    const PartsOptions *parts = pattern->own;
    int ranks = pattern->layout->ranks;
    pattern->size_divisor = parts->total ? ranks : 1;
    pattern->part_multiple = parts->total ? NCCL_TESTS_PART_MULTIPLE : 1;
    pattern->buffer_parts = ranks;
    pattern->bus_factor = (ranks - 1.0) / ranks;
    pattern->description = parts->total
                               ? phrase("a size is the whole buffer, cut into %d parts", ranks)
                               : phrase("a size is one of the buffer's %d parts", ranks);
    return true;
}
