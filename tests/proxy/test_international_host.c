#include "support/suite.h"

#include "proxy/http/origin.h"

#include <string.h>

/* The name is invalid, so a libcurl with IDN fails on it as one without does. */
START_TEST(a_name_that_cannot_be_converted_is_the_fault)
{
    struct origin origin;
    const char *fault = origin_init(&origin, "http://b\374cher.test");
    ck_assert_ptr_nonnull(fault);
    ck_assert_ptr_nonnull(strstr(fault, "international host name"));
    origin_fini(&origin);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_name_that_cannot_be_converted_is_the_fault);
}
