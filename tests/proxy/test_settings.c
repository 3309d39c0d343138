#include "support/suite.h"

#include "config/load.h"
#include "config/table.h"
#include "core/base/slice.h"
#include "proxy/system/host.h"

static enum settings_result load(struct settings *settings, const char *flag) {
    char *arguments[] = {"serve", (char *)flag};
    return settings_load(settings, &SYSTEM_HOST, COMMAND_SERVE, flag ? 2 : 1, arguments);
}

START_TEST(defaults_are_those_of_the_interface_and_the_core)
{
    struct settings settings;
    ck_assert_int_eq(load(&settings, NULL), SETTINGS_OK);
    ck_assert_str_eq(settings.listen.host, "127.0.0.1");
    ck_assert_int_eq(settings.listen.port, 8080);
    ck_assert_int_eq(settings.admin.port, 9464);
    ck_assert_int_eq(settings.workers, 1);
    ck_assert_int_eq(settings.core.keepalive_window, 30000000);
    for (size_t limit = 0; agui_limit_at(limit); limit++) {
        ck_assert_uint_eq(settings.core.limits[limit], agui_limit_at(limit)->default_value);
    }
    ck_assert(!settings_given(&settings.core, "listen"));
    settings_fini(&settings);
}
END_TEST

START_TEST(no_two_rows_share_a_name)
{
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        const char *name = setting_at(&PROGRAM_SETTINGS, row).name;
        ck_assert_uint_eq(setting_find(&PROGRAM_SETTINGS, name, strlen(name)), row);
        /* A group that the table does not list would leave its rows out of the help. */
        ck_assert_ptr_nonnull(setting_listed_at(&PROGRAM_SETTINGS, row).name);
    }
}
END_TEST

START_TEST(values_are_read_with_their_units)
{
    char *arguments[] = {"serve",  "--max-event-bytes=2MiB", "--keepalive-window", "0.25",
                         "--off",  "AGUI501, agui502",       "--off=AGUI503",      "--listen",
                         "[::]:0", "--rewrite-host=off",     "--admin=:65535"};
    struct settings settings;
    ck_assert_int_eq(
        settings_load(&settings, &SYSTEM_HOST, COMMAND_SERVE, COUNT_OF(arguments), arguments),
        SETTINGS_OK);
    ck_assert_uint_eq(settings.core.limits[AGUI_LIMIT_EVENT_BYTES], 2 * 1024 * 1024);
    ck_assert_int_eq(settings.core.keepalive_window, 250000);
    ck_assert_uint_eq(settings.core.rules_off.count, 3);
    ck_assert_str_eq(settings.core.rules_off.items[1], "agui502");
    ck_assert_str_eq(settings.listen.host, "::");
    ck_assert_str_eq(settings.admin.host, "");
    ck_assert_int_eq(settings.admin.port, 65535);
    ck_assert(!settings.rewrite_host && settings_given(&settings.core, "rewrite-host"));
    settings_fini(&settings);
}
END_TEST

static const char *const bad_flags[] = {
    "--workers=0",
    "--workers=-1",
    "--workers=1.5",
    "--workers=",
    "--workers",
    "--max-ids=99999999999999999999999",
    "--max-event-bytes=17179869185G",
    "--keepalive-window=0",
    "--keepalive-window=nan",
    "--keepalive-window=1e99",
    "--keepalive-window=5s",
    "--listen=8080",
    "--listen=::1:80",
    "--listen=a:65536",
    "--profile=2.0",
    "--rule=AGUI501",
    "--rule=AGUI501=loud",
    "--off=AGUI9999",
    "--features=shared-state,flying",
    "--rewrite-host=maybe",
    "--upstream=",
    "--work=1",
    "-w",
};

START_TEST(a_bad_value_is_refused_by_name)
{
    const char *flag = bad_flags[_i];
    struct settings settings;
    ck_assert_int_eq(load(&settings, flag), SETTINGS_BAD);
    ck_assert_ptr_nonnull(
        memmem(settings.core.error, strlen(settings.core.error), flag, strcspn(flag, "=")));
    settings_fini(&settings);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, defaults_are_those_of_the_interface_and_the_core);
    tcase_add_test(tests, no_two_rows_share_a_name);
    tcase_add_test(tests, values_are_read_with_their_units);
    tcase_add_loop_test(tests, a_bad_value_is_refused_by_name, 0, COUNT_OF(bad_flags));
}
