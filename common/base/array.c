#include "base/array.h"

#include "base/error.h"

void *must_have(void *pointer)
{
    if (!pointer) {
        warn_user("out of memory");
        exit(STATUS_FAILED);
    }
    return pointer;
}

void *allocate(size_t count, size_t item_size)
{
    return must_have(calloc(MAX_OF(count, 1), item_size));
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = MAX_OF(wanted, *capacity * 2 + 4);
    return must_have(reallocarray(items, *capacity, item_size));
}

static int compare_integers(const void *a, const void *b)
{
    return ORDER_OF(*(const int64_t *)a, *(const int64_t *)b);
}

void integers_make_set(Integers *integers)
{
    array_sort(*integers, compare_integers);
    size_t kept = 0;
    for (size_t i = 0; i < integers->count; i++)
        if (kept == 0 || integers->items[i] != integers->items[kept - 1])
            integers->items[kept++] = integers->items[i];
    integers->count = kept;
}
