#include "tls.h"

#include "system.h"

enum { RECORD_BYTES = 16 * 1024 };

static char received[RECORD_BYTES + 1];

SSL_CTX *tls_context_new(const char *identity) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || SSL_CTX_use_certificate_chain_file(context, identity) != 1 ||
        SSL_CTX_use_PrivateKey_file(context, identity, SSL_FILETYPE_PEM) != 1) {
        fail("the agent's certificate or key cannot be read");
    }
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    return context;
}

SSL *tls_accept(SSL_CTX *context, int socket) {
    SSL *tls = SSL_new(context);
    require(tls && SSL_set_fd(tls, socket) == 1, "setting up TLS");
    SSL_set_accept_state(tls);
    return tls;
}

void tls_close(SSL *tls) {
    SSL_shutdown(tls);
    SSL_free(tls);
}

static size_t size_of_result(const SSL *tls, int result) {
    int error = SSL_get_error(tls, result);
    if (result <= 0 && error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) {
        fail("a TLS connection from the proxy broke");
    }
    return result > 0 ? (size_t)result : 0;
}

size_t tls_send_some(SSL *tls, struct slice bytes) {
    size_t size = bytes.size < RECORD_BYTES ? bytes.size : RECORD_BYTES;
    return size_of_result(tls, SSL_write(tls, bytes.data, (int)size));
}

struct slice tls_receive_some(SSL *tls) {
    return (struct slice){received, size_of_result(tls, SSL_read(tls, received, RECORD_BYTES))};
}

const char *tls_receive_head(SSL *tls) {
    size_t waiting = size_of_result(tls, SSL_peek(tls, received, RECORD_BYTES));
    const char *blank_line = memmem(received, waiting, "\r\n\r\n", 4);
    if (!blank_line) {
        return NULL;
    }
    received[size_of_result(tls, SSL_read(tls, received, (int)(blank_line - received) + 4))] = '\0';
    return received;
}
