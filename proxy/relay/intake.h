/* The client's request as libmicrohttpd hands it over: it is checked, then refused or sent on to
 * the agent. libmicrohttpd's callbacks call these in order. */
#pragma once

#include "proxy/relay/exchange.h"

enum MHD_Result intake_head(struct exchange *exchange, const char *method, bool is_http_1_0);
enum MHD_Result intake_body(struct exchange *exchange, struct slice bytes);
/* The request has ended. Called again after each resume, until it has queued a response. */
enum MHD_Result intake_end(struct exchange *exchange);
/* libmicrohttpd is done with the request, at any stage. The exchange then frees itself. */
void intake_detach(struct exchange *exchange);
