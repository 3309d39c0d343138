#include "proxy/admin/access.h"

#include "core/host/read_file.h"
#include "core/transcript/base64.h"
#include "proxy/system/host.h"

#include <netinet/in.h>

#include <stdio.h>

enum {
    MAX_FILE_BYTES = 64 * 1024,
};

bool address_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET) {
        const struct sockaddr_in *v4 = (const void *)address;
        return ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    const struct in6_addr *v6 = &((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
    return address->sa_family == AF_INET6 &&
           (IN6_IS_ADDR_LOOPBACK(v6) ||
            (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET));
}

static const char *find_token_fault(struct slice token) {
    if (!token.size) {
        return "it is empty";
    }
    if (memchr(token.data, '\0', token.size)) {
        return "it is not text in UTF-8";
    }
    for (size_t i = 0; i < token.size; i++) {
        if (token.data[i] == '\n' || token.data[i] == '\r') {
            return "it has more than one line of text";
        }
        if ((unsigned char)token.data[i] < ' ') {
            return "it has a control character";
        }
    }
    return token.size > MAX_TOKEN_BYTES ? "its line is longer than 1024 bytes" : NULL;
}

/* Returns why it failed, or NULL. */
static const char *read_token(struct admin_access *access, const char *path, struct cause *cause) {
    struct buffer text = buffer_with_limit(MAX_FILE_BYTES);
    bool is_read = read_file(&SYSTEM_HOST, path, &text, cause);
    struct slice token = slice_trim(buffer_slice(&text));
    const char *fault = is_read ? find_token_fault(token) : cause->text;
    if (!fault) {
        memcpy(access->token, token.data, token.size);
        access->token_size = token.size;
    }
    buffer_fini(&text);
    return fault;
}

bool access_init(struct admin_access *access, const struct settings *settings, int listener,
                 char error[SETTINGS_ERROR_BYTES]) {
    struct sockaddr_in6 bound = {0}; /* the larger of the two kinds */
    struct sockaddr *address = (struct sockaddr *)&bound;
    *access = (struct admin_access){
        .is_loopback = getsockname(listener, address, &(socklen_t){sizeof bound}) == 0 &&
                       address_is_loopback(address)};
    const char *path = settings->admin_token_file;
    struct cause cause;
    const char *fault = path ? read_token(access, path, &cause) : NULL;
    if (fault) {
        snprintf(error, SETTINGS_ERROR_BYTES, "--admin-token-file: cannot take a token from %s: %s",
                 path, fault);
        return false;
    }
    if (settings_record_is_on(settings) && !access_protects_prompts(access)) {
        stpcpy(error, "--record shows prompts on the admin port, and --admin is an address beyond "
                      "loopback; give --admin-token-file, or an address such as 127.0.0.1:9464");
        return false;
    }
    return true;
}

/* Its time depends on the size of `given` alone. */
static bool is_token(const struct admin_access *access, struct slice given) {
    volatile unsigned difference = given.size != access->token_size;
    for (size_t i = 0; i < given.size && i < MAX_TOKEN_BYTES; i++) {
        difference |= (unsigned char)(given.data[i] ^ access->token[i]);
    }
    return difference == 0;
}

static bool is_password(const struct admin_access *access, const char *base64) {
    struct buffer decoded = buffer_with_limit(SIZE_MAX);
    struct slice password =
        base64_decode(slice_of(base64), &decoded) ? buffer_slice(&decoded) : SLICE("");
    slice_split(&password, ':');
    bool is_right = is_token(access, password);
    buffer_fini(&decoded);
    return is_right;
}

bool access_is_granted(const struct admin_access *access, const char *authorization) {
    if (!access->token_size) {
        return true;
    }
    struct slice credentials = slice_of(authorization);
    struct slice scheme = slice_split(&credentials, ' ');
    if (!credentials.data) {
        return false;
    }
    return slice_is_nocase(scheme, "Bearer")
               ? is_token(access, slice_trim(credentials))
               : slice_is_nocase(scheme, "Basic") && is_password(access, credentials.data);
}
