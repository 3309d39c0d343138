#include "load.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static void send_due(struct load *load, struct agent_side *agent) {
    struct slice due = text_for_stream(&load->script.wire, agent->stream);
    due.size = load->script.ends[agent->events_due - 1].in_wire;
    struct slice unsent = slice_after(due, agent->wire_sent);
    agent->wire_sent +=
        agent->tls ? tls_send_some(agent->tls, unsent) : send_some(agent->endpoint.fd, unsent);
    load_watch(load, &agent->endpoint, agent->wire_sent < due.size ? EPOLLOUT : 0);
    if (agent->wire_sent == load->script.wire.bytes.size) {
        if (agent->tls) {
            tls_close(agent->tls);
        }
        close(agent->endpoint.fd);
    }
}

void agent_release(struct load *load, size_t stream, size_t events_due) {
    struct agent_side *agent = load->clients[stream].agent;
    agent->events_due = events_due;
    if (load->timings_ns) {
        load->timings_ns[stream * load->script.event_count + events_due - 1] = now_ns();
    }
    send_due(load, agent);
}

static void read_head(struct load *load, struct agent_side *agent) {
    const char *head = agent->tls ? tls_receive_head(agent->tls) : receive_head(agent->endpoint.fd);
    if (!head) {
        return;
    }
    const char *number = strchr(head, '=');
    agent->stream = number ? strtoul(number + 1, NULL, 10) : SIZE_MAX;
    if (agent->stream >= load_all_streams(load) || load->clients[agent->stream].agent) {
        fail("the agent got a request that no client sent");
    }
    load->clients[agent->stream].agent = agent;
    agent->has_head = true;
}

static void read_body(struct load *load, struct agent_side *agent) {
    struct slice piece =
        agent->tls ? tls_receive_some(agent->tls) : receive_some(agent->endpoint.fd);
    agent->request_bytes += piece.size;
    if (agent->request_bytes >= load->script.request_body_bytes) {
        bool is_brief = agent->stream >= load->stream_count;
        agent_release(load, agent->stream, is_brief ? load->script.event_count : 1);
    }
}

static void on_ready(struct load *load, struct endpoint *endpoint) {
    struct agent_side *agent = (struct agent_side *)endpoint;
    if (agent->events_due) {
        send_due(load, agent);
        return;
    }
    /* The socket no longer shows the rest of the head's record. */
    if (!agent->has_head) {
        read_head(load, agent);
    }
    if (agent->has_head) {
        read_body(load, agent);
    }
}

void agent_accept(struct load *load, struct endpoint *listener) {
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK);
    require(fd >= 0, "accepting the proxy");
    if (load->agent_count == load_all_streams(load)) {
        fail("the proxy opened more connections than there are streams");
    }
    int on = 1;
    require(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "TCP_NODELAY");
    struct agent_side *agent = &load->agents[load->agent_count++];
    agent->endpoint = (struct endpoint){.fd = fd, .on_ready = on_ready};
    agent->tls = load->agent_tls ? tls_accept(load->agent_tls, fd) : NULL;
    load_watch(load, &agent->endpoint, EPOLLIN);
}
