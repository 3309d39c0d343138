#include "proxy/cmd/demo/apart.h"

#include "proxy/cmd/common/command.h"
#include "proxy/cmd/demo/agent.h"
#include "proxy/cmd/demo/client.h"

#include <signal.h>
#include <sys/eventfd.h>

static void wait_for_stop(const sigset_t *signals) {
    int received = 0;
    sigwait(signals, &received);
}

int demo_run_agent(const struct settings *settings) {
    sigset_t signals = command_block_signals(false);
    struct mock_server agent;
    const char *fault = demo_agent_start(&agent, &settings->listen);
    if (fault) {
        return command_fail("--listen: cannot listen on %s: %s", agent.listener.name, fault);
    }
    fprintf(stderr, "demo: the agent listens on %s\n", agent.listener.name);
    wait_for_stop(&signals);
    mock_server_stop(&agent);
    return EXIT_SUCCESS;
}

int demo_run_client(const struct settings *settings, int stop_fd) {
    sigset_t signals = command_block_signals(false);
    struct demo_client client = {.stop_fd = stop_fd,
                                 .palette = terminal_palette(stderr, settings->core.no_color)};
    local_origin(client.origin, settings->demo_callee.host, settings->demo_callee.port);
    if (!demo_client_start(&client)) {
        return command_fail("cannot start the demo's client");
    }
    wait_for_stop(&signals);
    eventfd_write(stop_fd, 1);
    demo_client_join(&client);
    return EXIT_SUCCESS;
}
