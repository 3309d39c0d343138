/* https://opentelemetry.io/docs/specs/otlp/#otlphttp */
#include "proxy/sinks/spans/collector.h"

#include "proxy/http/new_multi.h"
#include "proxy/sinks/spans/attributes.h"
#include "proxy/system/clock.h"

#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum { MAX_ANSWER_BYTES = 64 * 1024, LONGEST_REST = 60 * SECOND };

/* ---- The connection ------------------------------------------------------------------------- */

static size_t on_answer(const char *bytes, size_t size, size_t count, void *answer) {
    return buffer_append(answer, (struct slice){bytes, size * count}) ? size * count : 0;
}

static bool add_header(struct collector *collector, const char *name, const char *separator,
                       const char *value) {
    char *line = NULL;
    if (asprintf(&line, "%s%s%s", name, separator, value) < 0) {
        return false;
    }
    struct curl_slist *longer = curl_slist_append(collector->headers, line);
    collector->headers = longer ? longer : collector->headers;
    free(line);
    return longer != NULL;
}

/* To libcurl, "Name:" means no such header, and "Name;" an empty one. */
static bool add_headers(struct collector *collector) {
    const struct otlp_options *options = collector->options;
    bool good = add_header(collector, "Content-Type", ": ", "application/x-protobuf") &&
                add_header(collector, "Expect", ":", "") &&
                (!options->uses_gzip || add_header(collector, "Content-Encoding", ": ", "gzip")) &&
                (fields_get(&options->headers, "User-Agent") ||
                 add_header(collector, "User-Agent", ": agui-proxy/", agui_version()));
    for (struct field field = {0}; good && fields_next(&options->headers, &field);) {
        good = add_header(collector, field.name, *field.value ? ": " : ";", field.value);
    }
    return good;
}

static bool set_text(CURL *easy, CURLoption option, const char *text) {
    return !text || curl_easy_setopt(easy, option, text) == CURLE_OK;
}

bool collector_init(struct collector *collector, const struct otlp_options *options) {
    collector->options = options;
    collector->answer = buffer_with_limit(MAX_ANSWER_BYTES);
    collector->multi = new_multi_with_quick_exit();
    CURL *easy = collector->easy = curl_easy_init();
    if (!collector->multi || !easy || !add_headers(collector)) {
        return false;
    }
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, collector->headers);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_answer);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &collector->answer);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return set_text(easy, CURLOPT_URL, options->url) && set_text(easy, CURLOPT_PROXY, "") &&
           set_text(easy, CURLOPT_CAINFO, options->certificate) &&
           set_text(easy, CURLOPT_SSLCERT, options->client_certificate) &&
           set_text(easy, CURLOPT_SSLKEY, options->client_key);
}

void collector_fini(struct collector *collector) {
    curl_easy_cleanup(collector->easy);
    curl_multi_cleanup(collector->multi);
    curl_slist_free_all(collector->headers);
    buffer_fini(&collector->answer);
}

void collector_rest(struct collector *collector, agui_time until) {
    agui_time left = until - clock_now();
    if (left > 0) {
        left = left < LONGEST_REST ? left : LONGEST_REST;
        curl_multi_poll(collector->multi, NULL, 0, (int)(left / MILLISECOND) + 1, NULL);
    }
}

void collector_wake(struct collector *collector) {
    curl_multi_wakeup(collector->multi);
}

/* ---- The body ------------------------------------------------------------------------------- */

static void pack(Otlp__Resource *resource, ProtobufCBinaryData *spans, size_t count,
                 struct buffer *out) {
    Otlp__Scope scope = OTLP__SCOPE__INIT;
    scope.name = "agui-proxy";
    scope.version = (char *)agui_version();
    Otlp__ScopeSpans of_scope = OTLP__SCOPE_SPANS__INIT;
    of_scope.scope = &scope;
    of_scope.spans = spans;
    of_scope.n_spans = count;
    Otlp__ResourceSpans of_resource = OTLP__RESOURCE_SPANS__INIT;
    of_resource.resource = resource;
    of_resource.scope_spans = &of_scope;
    Otlp__Request request = OTLP__REQUEST__INIT;
    request.resource_spans = &of_resource;
    if (buffer_reserve(out, otlp__request__get_packed_size(&request))) {
        out->size += otlp__request__pack(&request, (uint8_t *)out->data + out->size);
    }
}

static void write_request(const struct fields *resource_fields, const struct slice spans[],
                          size_t count, struct buffer *out) {
    struct attributes attributes = {0};
    for (struct field field = {0}; fields_next(resource_fields, &field);) {
        attributes.capacity++;
    }
    attributes.room = reallocarray(NULL, attributes.capacity, sizeof *attributes.room);
    attributes.list = reallocarray(NULL, attributes.capacity, sizeof(Otlp__Attribute *));
    ProtobufCBinaryData *packed = reallocarray(NULL, count, sizeof *packed);
    if (attributes.room && attributes.list && packed) {
        for (struct field field = {0}; fields_next(resource_fields, &field);) {
            attributes_text(&attributes, field.name, field.value);
        }
        for (size_t i = 0; i < count; i++) {
            packed[i] = (ProtobufCBinaryData){spans[i].size, (uint8_t *)spans[i].data};
        }
        Otlp__Resource resource = OTLP__RESOURCE__INIT;
        resource.attributes = attributes.list;
        resource.n_attributes = attributes.count;
        pack(&resource, packed, count, out);
    } else {
        out->status = BUFFER_NO_MEMORY;
    }
    free(attributes.room);
    free(attributes.list);
    free(packed);
}

static bool gzip(struct slice plain, struct buffer *out) {
    enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = (uInt)plain.size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        return false;
    }
    stream.avail_out = (uInt)deflateBound(&stream, plain.size);
    bool is_done = buffer_reserve(out, stream.avail_out);
    if (is_done) {
        stream.next_out = (Bytef *)out->data + out->size;
        is_done = deflate(&stream, Z_FINISH) == Z_STREAM_END;
        out->size += stream.total_out;
    }
    deflateEnd(&stream);
    return is_done;
}

void collector_write_body(const struct collector *collector, const struct slice spans[],
                          size_t count, struct buffer *body) {
    const struct otlp_options *options = collector->options;
    struct buffer plain = buffer_with_limit(SIZE_MAX);
    write_request(&options->resource, spans, count, options->uses_gzip ? &plain : body);
    if (options->uses_gzip && (plain.status != BUFFER_OK || !gzip(buffer_slice(&plain), body))) {
        body->status = BUFFER_NO_MEMORY;
    }
    buffer_fini(&plain);
}

/* ---- The request ---------------------------------------------------------------------------- */

static CURLcode await_answer(struct collector *collector, agui_time until) {
    for (int count = 0; curl_multi_perform(collector->multi, &count) == CURLM_OK;) {
        const CURLMsg *done = curl_multi_info_read(collector->multi, &count);
        if (done) {
            return done->data.result;
        }
        agui_time deadline = collector->deadline;
        until = deadline && deadline < until ? deadline : until;
        if (clock_now() >= until) {
            return CURLE_OPERATION_TIMEDOUT;
        }
        collector_rest(collector, until);
    }
    return CURLE_OUT_OF_MEMORY;
}

/* An answer that is not protobuf rejects nothing. */
static uint64_t count_rejected(struct slice answer) {
    Otlp__Response *response =
        otlp__response__unpack(NULL, answer.size, (const uint8_t *)answer.data);
    int64_t count =
        response && response->partial_success ? response->partial_success->rejected_spans : 0;
    otlp__response__free_unpacked(response, NULL);
    return count > 0 ? (uint64_t)count : 0;
}

static bool may_pass(CURLcode code) {
    return code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT ||
           code == CURLE_SSL_CONNECT_ERROR || code == CURLE_SEND_ERROR ||
           code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING;
}

/* A status counts even if its body broke off or was too long. */
static struct delivery read_answer(struct collector *collector, CURLcode code) {
    struct delivery delivery = {0};
    long status = 0;
    curl_easy_getinfo(collector->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status < 200) {
        snprintf(delivery.fault, sizeof delivery.fault, "%s", curl_easy_strerror(code));
        delivery.may_retry = may_pass(code);
    } else if (status < 300) {
        delivery.rejected_spans = count_rejected(buffer_slice(&collector->answer));
    } else {
        snprintf(delivery.fault, sizeof delivery.fault, "it answered with status %ld", status);
        delivery.may_retry = status == 429 || (status >= 502 && status <= 504);
        curl_off_t seconds = 0;
        curl_easy_getinfo(collector->easy, CURLINFO_RETRY_AFTER, &seconds);
        delivery.retry_after = (seconds < 0           ? 0
                                : seconds > INT32_MAX ? INT32_MAX
                                                      : seconds) *
                               SECOND;
    }
    return delivery;
}

struct delivery collector_post(struct collector *collector, struct slice body, agui_time until) {
    buffer_clear(&collector->answer);
    curl_easy_setopt(collector->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
    curl_easy_setopt(collector->easy, CURLOPT_POSTFIELDS, body.data);
    if (curl_multi_add_handle(collector->multi, collector->easy) != CURLM_OK) {
        return (struct delivery){.fault = "out of memory"};
    }
    struct delivery delivery = read_answer(collector, await_answer(collector, until));
    curl_multi_remove_handle(collector->multi, collector->easy);
    return delivery;
}
