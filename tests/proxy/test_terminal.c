#include "support/suite.h"

#include "core/base/slice.h"
#include "proxy/system/terminal.h"

#include <locale.h>
#include <stdlib.h>

static const struct {
    const char *text;
    const char *printed;
} cases[] = {
    {"é漢😀", "é漢😀"},
    {"\x1b[0m\x7f", "\\x1b[0m\\x7f"},
    {"\xc2\x9d \xe2\x80\xa8", "\\xc2\\x9d \\xe2\\x80\\xa8"},
    {"\xe6\xbc", "\\xe6\\xbc"},
    /* glibc takes these for characters, though a terminal sees controls in them. */
    {"\xf4\x9d\x9d\x9d", "\\xf4\\x9d\\x9d\\x9d"},
    {"\xfc\x9d\x9d\x9d\x9d\x9d", "\\xfc\\x9d\\x9d\\x9d\\x9d\\x9d"},
};

START_TEST(only_visible_utf8_reaches_the_terminal)
{
    char *printed = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&printed, &size);
    ck_assert(out && setlocale(LC_CTYPE, "C.UTF-8"));
    terminal_print_safe(out, cases[_i].text);
    ck_assert_int_eq(fclose(out), 0);
    ck_assert_str_eq(printed, cases[_i].printed);
    free(printed);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_visible_utf8_reaches_the_terminal, 0, COUNT_OF(cases));
}
