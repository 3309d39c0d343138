/* TLS on the agent's side of a connection. As in system.h, any fault ends the program. */
#pragma once

#include "core/base/slice.h"

#include <openssl/ssl.h>

/* `identity` is a PEM file with a certificate and its key. */
SSL_CTX *tls_context_new(const char *identity);
/* The first reads do the handshake. */
SSL *tls_accept(SSL_CTX *context, int socket);
/* It leaves the socket open. */
void tls_close(SSL *tls);

/* As their namesakes in system.h. A head must come within one record. */
size_t tls_send_some(SSL *tls, struct slice bytes);
struct slice tls_receive_some(SSL *tls);
const char *tls_receive_head(SSL *tls);
