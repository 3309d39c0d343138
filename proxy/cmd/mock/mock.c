/* The `mock` command: an agent that answers with what was recorded. */
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/mock/answer.h"
#include "proxy/cmd/mock/example.h"
#include "proxy/cmd/mock/example_notes.h"
#include "proxy/cmd/mock/files.h"

enum { MAX_REQUEST_MIB = 64 };

static const double SLOWEST = 0.001;
static const double FASTEST = 1e6;

static int check_usage(const struct settings *settings, double *speed) {
    char *end = NULL;
    *speed = strtod(settings->mock_speed, &end);
    if (*end || !(*speed == 0 || (*speed >= SLOWEST && *speed <= FASTEST))) {
        return command_fail("--speed: \"%s\" is not 0, or a number from %g to %.0f",
                            settings->mock_speed, SLOWEST, FASTEST);
    }
    if (settings->mock_rule && settings->core.operands.count) {
        return command_fail("give files or --rule, not both");
    }
    if (!settings->mock_rule && !settings->core.operands.count) {
        return command_fail("a file, a folder or --rule is required");
    }
    return 0;
}

static int load_rule(struct collection *collection, const char *id, double speed) {
    const agui_rule *rule = agui_rule_find(id);
    json_t *scenario = example_of(rule);
    bool is_loaded = scenario && example_load(collection, rule, scenario);
    if (is_loaded) {
        example_print_notes(rule, scenario, collection, speed);
    }
    json_decref(scenario);
    return is_loaded ? 0 : command_fail("out of memory");
}

static int serve(struct answerer *answerer, const struct address *address, double speed) {
    struct mock_server server = {.answer = answer_from_collection,
                                 .user = answerer,
                                 .max_request_mib = MAX_REQUEST_MIB,
                                 .speed = speed,
                                 .prints_requests = true};
    const struct collection *collection = &answerer->collection;
    for (size_t i = 0; i < collection->count; i++) {
        const struct saved_exchange *recorded = &collection->items[i];
        agui_time duration = script_duration(&recorded->script);
        server.longest_script = duration > server.longest_script ? duration : server.longest_script;
        server.passes_preflights |= question_is_preflight(&recorded->question);
    }
    sigset_t signals = command_block_signals(false);
    const char *fault = mock_server_start(&server, address);
    if (fault) {
        return command_fail("--listen: cannot listen on %s: %s", server.listener.name, fault);
    }
    printf("The mock agent listens on http://%s with %zu exchange%s.\n", server.listener.name,
           collection->count, collection->count == 1 ? "" : "s");
    fflush(stdout);
    int received = 0;
    sigwait(&signals, &received);
    mock_server_stop(&server);
    return EXIT_SUCCESS;
}

static int run(struct settings *settings) {
    double speed = 0;
    int status = check_usage(settings, &speed);
    if (status) {
        return status;
    }
    struct answerer *answerer = calloc(1, sizeof *answerer);
    if (!answerer) {
        return command_fail("out of memory");
    }
    pthread_mutex_init(&answerer->threads.lock, NULL);
    struct collection *collection = &answerer->collection;
    status = settings->mock_rule ? load_rule(collection, settings->mock_rule, speed)
                                 : files_load(collection, settings);
    if (!status) {
        status = collection_finish(collection) ? serve(answerer, &settings->listen, speed)
                                               : command_fail("out of memory");
    }
    collection_fini(collection);
    pthread_mutex_destroy(&answerer->threads.lock);
    free(answerer);
    return status;
}

const struct command_spec mock_command = {
    .name = "mock",
    .command = COMMAND_MOCK,
    .operand = OPERAND_FILE,
    .takes_many = true,
    .summary = "Serve captures and recordings as an agent, or a rule's failing example",
    .usage = "Usage: agui-proxy mock FILE|FOLDER... [FLAGS]\n"
             "       agui-proxy mock --rule ID [FLAGS]\n\n"
             "Answers as the recorded agent did, with its bytes, pauses and ending, and with the\n"
             "ids of the live request. FILE is any file that check reads. A request gets the\n"
             "exchange with the same conversation, else the same last message, else the next in\n"
             "order, else a 404 that lists what there is.\n\n"
             "It takes requests of up to 64 MiB, and 256 at once. Any web page may call it.\n"
             "SIGINT and SIGTERM end it with 0.\n",
    .run = run,
};
