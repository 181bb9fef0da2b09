#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    report_and_compare(write_input("log", data, size).text);
    return 0;
}
