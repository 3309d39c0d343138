#include "reference.h"

#include <string.h>

static const char description[] =
    ".SH DESCRIPTION\n"
    ".B agui\\-proxy\n"
    "stands between a frontend and an AG\\-UI agent. It forwards the event stream untouched,\n"
    "validates a copy, and reports violations in its log and in Prometheus metrics.\n"
    ".PP\n"
    "A flag beats its environment variable, which beats its key in the config file.\n"
    "That file is one JSON object whose keys are the flags without their leading dashes.\n";

static const char closing_sections[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nSuccess.\n"
    ".TP\n.B 1\nFindings failed the run, or the proxy is not healthy.\n"
    ".TP\n.B 2\nBad usage, or work that could not be done.\n"
    ".SH FILES\n"
    ".TP\n.I /etc/agui\\-proxy/config.json\nThe settings of the Debian package's systemd unit.\n"
    ".SH EXAMPLES\n"
    ".EX\n"
    "agui\\-proxy demo\n"
    "agui\\-proxy serve \\-\\-upstream http://localhost:8000\n"
    "agui\\-proxy show run.jsonl \\-\\-request input.json\n"
    "agui\\-proxy rules AGUI101\n"
    ".EE\n";

/* Opens with a character of no width, so that the text cannot be taken for a request. */
static void print_text(const char *text) {
    fputs("\\&", stdout);
    print_escaped(text, "\\-");
}

static void print_synopsis(void) {
    static const char *const operands[] = {[OPERAND_NONE] = "",
                                           [OPERAND_TARGET] = " \\fITARGET\\fR",
                                           [OPERAND_FILE] = " \\fIFILE\\fR",
                                           [OPERAND_RULE] = " [\\fIID\\fR]"};
    puts(".SH SYNOPSIS\n.nf");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        printf("\\fBagui\\-proxy %s\\fR [\\fIFLAGS\\fR]%s%s\n", COMMANDS[i]->name,
               operands[COMMANDS[i]->operand], COMMANDS[i]->takes_many ? "..." : "");
    }
    puts("\\fBagui\\-proxy\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR | \\fB\\-\\-version\\fR\n.fi");
}

static void print_commands(void) {
    puts(".SH COMMANDS");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        printf(".TP\n.B %s\n", COMMANDS[i]->name);
        print_text(COMMANDS[i]->summary);
        puts(".");
    }
}

static void print_facts(const struct setting *setting) {
    fputs("For \\fB", stdout);
    print_commands_of(setting, "\\fR, \\fB");
    puts("\\fR.");
    if (*setting_default(setting).text) {
        printf("Default: %s.\n", setting_default(setting).text);
    }
    if (!setting->flag_only) {
        printf("Variable: \\fB%s\\fR.\n", setting_variable(setting).text);
    }
}

static void print_flag(const struct setting *setting) {
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_escaped(setting_flag(setting), "-");
    if (setting->placeholder) {
        fputs(" \\fI", stdout);
        print_text(setting->placeholder);
    }
    puts("\\fR");
    print_text(setting->help);
    printf("%s\n.br\n", sentence_end(setting->help));
    print_facts(setting);
}

static void print_flags(void) {
    puts(".SH OPTIONS");
    const char *group = "";
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_listed_at(&PROGRAM_SETTINGS, row);
        if (strcmp(group, setting.group) != 0) {
            group = setting.group;
            printf(".SS %s\n", group);
        }
        print_flag(&setting);
    }
}

void print_man_page(void) {
    printf(".TH AGUI\\-PROXY 1 \"\" \"agui\\-proxy %s\"\n.nh\n.ad l\n", agui_version());
    puts(".SH NAME\nagui\\-proxy \\- reverse proxy that validates AG\\-UI event streams");
    print_synopsis();
    fputs(description, stdout);
    print_commands();
    print_flags();
    fputs(closing_sections, stdout);
}
