#include "support/suite.h"

#include "core/base/slice.h"
#include "proxy/http/origin.h"

#include <locale.h>
#include <stdlib.h>

static const struct {
    const char *upstream;
    const char *client_target;
    const char *url;
    const char *target;
} joins[] = {
    {"http://agent.test", "/", "http://agent.test", "/"},
    {"http://agent.test:81/", "//a/../b?c", "http://agent.test:81", "//a/../b?c"},
    {"HTTPS://[::1]:8443/api", "/run?x", "https://[::1]:8443", "/api/run?x"},
    {"http://agent.test/api/", "/run", "http://agent.test", "/api/run"},
    {"http://agent.test/api", "/", "http://agent.test", "/api"},
    {"http://agent.test/api", "/?x", "http://agent.test", "/api?x"},
    {"http://agent.test/api/", "/", "http://agent.test", "/api/"},
    {"http://agent.test/api", "*", "http://agent.test", "*"},
};

START_TEST(the_target_follows_the_upstream_path)
{
    struct origin origin;
    ck_assert_pstr_eq(origin_init(&origin, joins[_i].upstream), NULL);
    ck_assert_str_eq(origin.url, joins[_i].url);
    ck_assert_int_eq(origin.is_tls, joins[_i].url[4] == 's');
    char *target = origin_target(&origin, joins[_i].client_target);
    ck_assert_str_eq(target, joins[_i].target);
    free(target);
    origin_fini(&origin);
}
END_TEST

static const char *const hosts[][2] = {
    {"http://agent.test:80/a", "agent.test"},
    {"https://agent.test:80", "agent.test:80"},
    {"https://[fe80::1%25eth0]:443", "[fe80::1]"},
    {"http://b\u00fccher.test:81", "xn--bcher-kva.test:81"},
};

START_TEST(the_host_is_as_a_client_would_write_it)
{
    ck_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    struct origin origin;
    ck_assert_pstr_eq(origin_init(&origin, hosts[_i][0]), NULL);
    ck_assert_str_eq(origin.host, hosts[_i][1]);
    origin_fini(&origin);
}
END_TEST

static const char *const unusable[] = {
    "localhost:8000",       "ftp://agent.test",     "http://",
    "http://agent.test:x",  "http://a b",           "http://user:secret@agent.test",
    "http://agent.test/?a", "http://agent.test/#a",
};

START_TEST(an_unusable_url_is_refused)
{
    struct origin origin;
    ck_assert_ptr_nonnull(origin_init(&origin, unusable[_i]));
    origin_fini(&origin);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_target_follows_the_upstream_path, 0, COUNT_OF(joins));
    tcase_add_loop_test(tests, the_host_is_as_a_client_would_write_it, 0, COUNT_OF(hosts));
    tcase_add_loop_test(tests, an_unusable_url_is_refused, 0, COUNT_OF(unusable));
}
