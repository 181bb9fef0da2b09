#include "system/buffer.h"

#include <string.h>
#include <unistd.h>

#include "system/gpu.h"

const char *const buffer_kind_names[] = {"host", "pinned", "device", "managed", NULL};

bool buffer_allocate(Buffer *buffer, BufferKind kind, size_t bytes, Error *error)
{
    void *memory = NULL;
    bytes = MAX_OF(bytes, 1);
    if (kind == BUFFER_HOST) {
        int problem = posix_memalign(&memory, sysconf(_SC_PAGESIZE), bytes);
        if (problem)
            return fail(error, "cannot allocate %s: %s", format_amount((double)bytes).text,
                        strerror(problem));
    } else if (!gpu_allocate(kind, bytes, &memory, error)) {
        return false;
    }
    *buffer = (Buffer){kind, memory, bytes};
    return true;
}

void buffer_release(Buffer *buffer)
{
    if (buffer->kind == BUFFER_HOST)
        free(buffer->memory);
    else
        gpu_release(buffer->kind, buffer->memory);
    *buffer = (Buffer){0};
}
