/* Prints the pages that may wait for a disk or a replay, one at a time and in order, so that the
 * port's thread is always free for probes. */
#pragma once

#include "proxy/admin/port.h"
#include "proxy/admin/request.h"

struct query_thread;

/* It borrows the port. NULL on failure. */
struct query_thread *query_thread_start(struct admin_port *port);
/* For the port's thread. Suspends the request's connection until the answer has been printed.
 * False, with nothing done, if too many wait already or the thread is stopping. */
bool query_thread_take(struct query_thread *thread, struct request *request);
/* Cancels the request at hand, and resumes those that wait unanswered. Call it before the port
 * stops, since libmicrohttpd aborts if a connection is suspended then. */
void query_thread_stop(struct query_thread *thread);
/* After the port has stopped. */
void query_thread_free(struct query_thread *thread);
