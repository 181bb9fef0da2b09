#include <string.h>

#include "harness.h"

static void check_sizes(const Integers *sizes)
{
    assert(sizes->count > 0 && sizes->count <= MAX_SIZES);
    assert(sizes->items[0] >= 0 && array_last(*sizes) <= MAX_BYTES);
    for (size_t i = 1; i < sizes->count; i++)
        assert(sizes->items[i - 1] < sizes->items[i]);

    /* What is printed can be typed again. */
    int64_t again;
    Error error;
    bool ok = parse_bytes(format_bytes(sizes->items[0]).text, &again, &error);
    assert(ok && again == sizes->items[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), data, size);
    Integers sizes = {0};
    Error error;
    if (parse_sizes(text, &sizes, &error))
        check_sizes(&sizes);
    else
        check_refusal(&error);
    array_free(sizes);
    free(text);
    return 0;
}
