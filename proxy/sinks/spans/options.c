/* https://opentelemetry.io/docs/specs/otel/protocol/exporter/ and
 * https://opentelemetry.io/docs/specs/otel/configuration/sdk-environment-variables/ */
#include "proxy/sinks/spans/options.h"

#include "core/base/show.h"
#include "core/base/utf8.h"
#include "core/http/fields.h"

#include <curl/curl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_MS = 10000 };

struct reading {
    struct otlp_options *options;
    const struct sinks *sinks; /* to tell of faults, or NULL */
};

struct variable {
    const char *name;
    const char *value; /* NULL if it is unset or empty */
};

static struct variable variable(const char *name) {
    const char *value = getenv(name);
    return (struct variable){name, slice_trim(slice_of(value)).size ? value : NULL};
}

static struct variable either(struct variable first, struct variable second) {
    return first.value ? first : second;
}

#define EXPORTER_VARIABLE(option)                                                                  \
    either(variable("OTEL_EXPORTER_OTLP_TRACES_" option), variable("OTEL_EXPORTER_OTLP_" option))

static bool is(struct variable variable, const char *word) {
    return slice_is_nocase(slice_trim(slice_of(variable.value)), word);
}

static void tell(const struct reading *reading, struct variable variable, const char *fault,
                 const char *result) {
    if (reading->sinks) {
        sinks_notice(reading->sinks, AGUI_SEVERITY_WARNING, "otlp_setting_ignored", "%s: %s. %s.",
                     variable.name, fault, result);
    }
}

/* ---- The endpoint --------------------------------------------------------------------------- */

static bool append_traces_path(CURLU *url) {
    char *base = NULL;
    char *path = NULL;
    bool is_done =
        curl_url_get(url, CURLUPART_PATH, &base, 0) == CURLUE_OK &&
        asprintf(&path, "%s%sv1/traces", base, base[strlen(base) - 1] == '/' ? "" : "/") >= 0;
    if (is_done) {
        is_done = curl_url_set(url, CURLUPART_PATH, path, 0) == CURLUE_OK;
        free(path);
    }
    curl_free(base);
    return is_done;
}

static const char *take_apart(struct otlp_options *options, CURLU *url, const char *text,
                              bool is_base) {
    if (strncasecmp(text, "http://", strlen("http://")) != 0 &&
        strncasecmp(text, "https://", strlen("https://")) != 0) {
        return "the URL must begin with http:// or https://";
    }
    CURLUcode code = curl_url_set(url, CURLUPART_URL, text, 0);
    if (code != CURLUE_OK) {
        return curl_url_strerror(code);
    }
    bool good = (!is_base || append_traces_path(url)) &&
                curl_url_get(url, CURLUPART_URL, &options->url, 0) == CURLUE_OK;
    static const CURLUPart private_parts[] = {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_PATH,
                                              CURLUPART_QUERY, CURLUPART_FRAGMENT};
    for (size_t i = 0; good && i < COUNT_OF(private_parts); i++) {
        good = curl_url_set(url, private_parts[i], NULL, 0) == CURLUE_OK;
    }
    if (!good || curl_url_get(url, CURLUPART_URL, &options->origin, 0) != CURLUE_OK) {
        otlp_options_fini(options);
        return "out of memory";
    }
    options->origin[strlen(options->origin) - strlen("/")] = '\0';
    return NULL;
}

/* Returns what is wrong with it, or NULL. */
static const char *set_url(struct otlp_options *options, const char *text, bool is_base) {
    struct slice trimmed = slice_trim(slice_of(text));
    char *copy = strndup(trimmed.data, trimmed.size);
    CURLU *url = curl_url();
    const char *fault = copy && url ? take_apart(options, url, copy, is_base) : "out of memory";
    curl_url_cleanup(url);
    free(copy);
    return fault;
}

static void read_endpoint(const struct reading *reading) {
    struct variable exact = variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT");
    struct variable endpoint = either(exact, variable("OTEL_EXPORTER_OTLP_ENDPOINT"));
    struct variable exporters = variable("OTEL_TRACES_EXPORTER");
    struct variable protocol = EXPORTER_VARIABLE("PROTOCOL");
    if (!endpoint.value || is(variable("OTEL_SDK_DISABLED"), "true") || is(exporters, "none")) {
        return;
    }
    const char *fault = NULL;
    if (exporters.value && !http_list_has(exporters.value, "otlp")) {
        tell(reading, exporters, "the only exporter is otlp", "Traces are off");
    } else if (is(protocol, "grpc")) {
        tell(reading, protocol, "spans are sent as http/protobuf, not by grpc",
             "Traces are off; set --otlp-endpoint to the collector's HTTP port, usually 4318");
    } else if ((fault = set_url(reading->options, endpoint.value, !exact.value))) {
        tell(reading, endpoint, fault, "Traces are off");
    }
}

/* ---- Lists of name=value -------------------------------------------------------------------- */

/* For curl_free(). NULL if it holds NUL or is not UTF-8, and when out of memory. */
static char *new_decoded(struct slice text) {
    int size = 0;
    char *decoded = curl_easy_unescape(NULL, text.size ? text.data : "", (int)text.size, &size);
    for (struct slice rest = {decoded, (size_t)size}; decoded && rest.size;) {
        struct utf8_char character = utf8_read(rest);
        if (!character.valid || !character.code) {
            curl_free(decoded);
            return NULL;
        }
        rest = slice_after(rest, character.size);
    }
    return decoded;
}

/* Adds the entries that are well formed and fit. False if any was left out. */
static bool read_list(struct fields *list, const char *text, bool (*fits)(struct field field)) {
    bool is_whole = true;
    for (struct slice rest = slice_of(text); rest.data;) {
        struct slice entry = slice_trim(slice_split(&rest, ','));
        if (!entry.size) {
            continue;
        }
        char *name = new_decoded(slice_trim(slice_split(&entry, '=')));
        char *value = entry.data ? new_decoded(slice_trim(entry)) : NULL;
        if (name && *name && value && (!fits || fits((struct field){name, value}))) {
            fields_add(list, slice_of(name), slice_of(value));
        } else {
            is_whole = false;
        }
        curl_free(name);
        curl_free(value);
    }
    return is_whole;
}

static bool is_free_header(struct field header) {
    return http_is_token(slice_of(header.name)) && !strpbrk(header.value, "\r\n") &&
           !http_list_has("Content-Type,Content-Length,Content-Encoding,Transfer-Encoding",
                          header.name);
}

static void read_headers(const struct reading *reading) {
    struct variable headers = EXPORTER_VARIABLE("HEADERS");
    if (!read_list(&reading->options->headers, headers.value, is_free_header)) {
        tell(reading, headers, "an entry is not name=value, or not a header that can be set",
             "It is left out");
    }
}

/* The first value of a name counts. */
static void add_attribute(struct fields *resource, const char *name, const char *value) {
    if (value && !fields_get(resource, name)) {
        char text[1024];
        copy_as_utf8(text, sizeof text, slice_of(value));
        fields_add(resource, slice_of(name), slice_of(text));
    }
}

static void read_resource(const struct reading *reading) {
    struct fields *resource = &reading->options->resource;
    struct variable attributes = variable("OTEL_RESOURCE_ATTRIBUTES");
    struct fields given = fields_with_limit(SIZE_MAX);
    if (!read_list(&given, attributes.value, NULL)) {
        tell(reading, attributes, "an entry is not name=value in UTF-8", "It is left out");
    }
    add_attribute(resource, "service.name", variable("OTEL_SERVICE_NAME").value);
    /* Of a repeated name the last counts, since deployments append to what they inherit. */
    for (struct field field = {0}; fields_next(&given, &field);) {
        struct field last = field;
        for (struct field later = field; fields_next(&given, &later);) {
            last = field_is(later, field.name) ? later : last;
        }
        add_attribute(resource, last.name, last.value);
    }
    fields_fini(&given);
    add_attribute(resource, "service.name", "agui-proxy");
    char host[HOST_NAME_MAX + 1];
    add_attribute(resource, "host.name", gethostname(host, sizeof host) == 0 ? host : NULL);
}

/* ---- The rest ------------------------------------------------------------------------------- */

static double read_number(const struct reading *reading, struct variable variable, double highest,
                          double otherwise, const char *fault) {
    if (!variable.value) {
        return otherwise;
    }
    char *end = NULL;
    double number = strtod(variable.value, &end);
    if (!slice_trim(slice_of(end)).size && number >= 0 && number <= highest) {
        return number;
    }
    tell(reading, variable, fault, "The default is used");
    return otherwise;
}

static void read_transport(const struct reading *reading) {
    struct otlp_options *options = reading->options;
    struct variable protocol = EXPORTER_VARIABLE("PROTOCOL");
    if (protocol.value && !is(protocol, "http/protobuf")) {
        tell(reading, protocol, "the only protocol is http/protobuf", "That is used");
    }
    struct variable compression = EXPORTER_VARIABLE("COMPRESSION");
    options->uses_gzip = is(compression, "gzip");
    if (compression.value && !options->uses_gzip && !is(compression, "none")) {
        tell(reading, compression, "it must be gzip or none", "Spans are not compressed");
    }
    options->timeout_ms = (long)read_number(reading, EXPORTER_VARIABLE("TIMEOUT"), INT_MAX,
                                            DEFAULT_TIMEOUT_MS, "it must be a number of ms");
    options->certificate = EXPORTER_VARIABLE("CERTIFICATE").value;
    options->client_certificate = EXPORTER_VARIABLE("CLIENT_CERTIFICATE").value;
    options->client_key = EXPORTER_VARIABLE("CLIENT_KEY").value;
}

static void read_sampler(const struct reading *reading) {
    struct otlp_options *options = reading->options;
    struct variable sampler = variable("OTEL_TRACES_SAMPLER");
    options->follows_parent =
        !is(sampler, "always_on") && !is(sampler, "always_off") && !is(sampler, "traceidratio");
    options->sampled_share = 1;
    if (is(sampler, "always_off") || is(sampler, "parentbased_always_off")) {
        options->sampled_share = 0;
    } else if (is(sampler, "traceidratio") || is(sampler, "parentbased_traceidratio")) {
        options->sampled_share = read_number(reading, variable("OTEL_TRACES_SAMPLER_ARG"), 1, 1,
                                             "it must be a number from 0 to 1");
    } else if (sampler.value && options->follows_parent && !is(sampler, "parentbased_always_on")) {
        tell(reading, sampler, "there is no such sampler here", "parentbased_always_on is used");
    }
}

static bool read_all(const struct reading *reading, const struct settings *settings) {
    struct otlp_options *options = reading->options;
    *options = (struct otlp_options){0};
    if (!settings->otlp_endpoint) {
        read_endpoint(reading);
    } else if (set_url(options, settings->otlp_endpoint, true)) {
        return false;
    }
    if (options->url) {
        options->headers = options->resource = fields_with_limit(SIZE_MAX);
        read_transport(reading);
        read_headers(reading);
        read_resource(reading);
        read_sampler(reading);
    }
    return options->headers.bytes.status == BUFFER_OK &&
           options->resource.bytes.status == BUFFER_OK;
}

bool otlp_options_read(struct otlp_options *options, const struct settings *settings) {
    return read_all(&(struct reading){.options = options}, settings);
}

void otlp_options_fini(struct otlp_options *options) {
    curl_free(options->url);
    curl_free(options->origin);
    fields_fini(&options->headers);
    fields_fini(&options->resource);
    *options = (struct otlp_options){0};
}

const char *otlp_find_flag_fault(const struct settings *settings) {
    struct otlp_options options = {0};
    const char *fault =
        settings->otlp_endpoint ? set_url(&options, settings->otlp_endpoint, true) : NULL;
    otlp_options_fini(&options);
    return fault;
}

void otlp_announce_faults(const struct settings *settings, const struct sinks *sinks) {
    struct otlp_options options;
    read_all(&(struct reading){&options, sinks}, settings);
    otlp_options_fini(&options);
}
