/* cmocka, made to live with base/error.h, which has a fail() of its own. */
#ifndef P2PBENCH_TESTS_EXPECT_H
#define P2PBENCH_TESTS_EXPECT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#pragma push_macro("fail")
#undef fail
#include <cmocka.h>

static inline _Noreturn void end_failed_test(void)
{
    fail();
    abort();
}
#undef fail
#pragma pop_macro("fail")

/* An assertion that says, as printf would, which of many cases broke it. */
#define expect(condition, ...)                                                                     \
    ((condition) ? (void)0                                                                         \
                 : (print_error("%s:%d: ", __FILE__, __LINE__), print_error(__VA_ARGS__),          \
                    print_error(": expected %s\n", #condition), end_failed_test()))

#endif
