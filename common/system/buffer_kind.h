#ifndef P2PBENCH_SYSTEM_BUFFER_KIND_H
#define P2PBENCH_SYSTEM_BUFFER_KIND_H

#include <stdbool.h>

typedef enum { BUFFER_HOST, BUFFER_PINNED, BUFFER_DEVICE, BUFFER_MANAGED } BufferKind;

/* By kind, and ended by NULL. */
extern const char *const buffer_kind_names[];

/* True if the CPU must keep its hands off. It could touch managed memory, but that would move the
 * pages off the GPU. */
static inline bool lives_on_gpu(BufferKind kind)
{
    return kind == BUFFER_DEVICE || kind == BUFFER_MANAGED;
}

#endif
