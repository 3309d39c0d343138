/* All that the relay does with libmicrohttpd beyond its manual. The end-to-end tests hold each of
 * these to every supported version. */
#pragma once

#include "proxy/relay/head_preview.h"

#include <microhttpd.h>

/* The memory that a connection needs to read this head, and to write a small one in return. */
size_t mhd_memory_needed(const struct head_preview *head, size_t max_head_bytes);
/* The size of response head that fits in what the current request has left of `memory`. */
size_t mhd_head_room(struct MHD_Connection *connection, size_t memory, bool may_have_read_ahead);
/* The size of the current request's head. */
size_t mhd_head_size(struct MHD_Connection *connection);
/* Whether libmicrohttpd may have taken more than `count` bytes from the socket in all. It does not
 * tell what it has read of a pipelined request, but the kernel can. */
bool mhd_may_have_read_past(int socket, uint64_t count);

/* These two are for the callback that gets the target. */
void mhd_hide_query(const char *target);
/* `head` must last as long as the request. Returns how many headers it added, which come first. */
size_t mhd_trim_fields(struct MHD_Connection *connection, const struct head_preview *head);

/* Suspends a connection between two requests. Only just after the run that completed the first,
 * and not after mhd_hasten_close(). False if it is busy refusing a pipelined request by itself. */
bool mhd_suspend_idle(struct MHD_Connection *connection);
/* Takes the socket of a connection that mhd_suspend_idle() has stopped, and returns its new number,
 * or -1. After a resume, libmicrohttpd closes what it has instead. `watcher` is an epoll
 * descriptor that may be watching the socket. */
int mhd_take_socket(int socket, int watcher);

/* Writes to the socket of a connection that is suspended in its reader, or that has no response.
 * One system call, where a resume would take five. Returns as send() does. */
ssize_t mhd_send_directly(int socket, struct slice bytes);

/* Has libmicrohttpd close an ended connection on its next run.
 * Only from a reader that is about to end the connection, or outside libmicrohttpd's run. Later in
 * a run, it may have taken the connection off its lists, and this would put it back. */
void mhd_hasten_close(struct MHD_Connection *connection);
