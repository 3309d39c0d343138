#include "core/symptoms/browser.h"

#include "core/findings/findings.h"

#include <stdio.h>

enum { HTTP_BAD_GATEWAY = 502, HTTP_GATEWAY_TIMEOUT = 504 };
/* Each is looked for in the whole list of those allowed. */
enum { MAX_ASKED_HEADERS = 64 };

/* A clause that says what is wrong and what to change. Empty if nothing is. */
struct fault {
    char text[sizeof(struct shown) + 256];
};

/* ---- Lists ---------------------------------------------------------------------------------- */

/* False past the end. Empty items do not count. */
static bool next_item(struct slice *rest, struct slice *item) {
    while (rest->data) {
        *item = slice_trim(slice_split(rest, ','));
        if (item->size) {
            return true;
        }
    }
    return false;
}

static bool equal_nocase(struct slice a, struct slice b) {
    return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

static bool list_has(struct slice list, struct slice wanted) {
    for (struct slice item; next_item(&list, &item);) {
        if (equal_nocase(item, wanted)) {
            return true;
        }
    }
    return false;
}

static bool lists_only_tokens(struct slice list) {
    for (struct slice item; next_item(&list, &item);) {
        for (size_t i = 0; i < item.size; i++) {
            unsigned char c = (unsigned char)item.data[i];
            if (c <= ' ' || c > '~' || strchr("\"(),/:;<=>?@[\\]{}", c)) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Who asks ------------------------------------------------------------------------------- */

/* What follows the scheme. Absent unless that is http or https: extensions have their own rules. */
static struct slice authority_of(struct slice origin) {
    return slice_starts_with(origin, SLICE("http://"))    ? slice_after(origin, strlen("http://"))
           : slice_starts_with(origin, SLICE("https://")) ? slice_after(origin, strlen("https://"))
                                                          : NO_SLICE;
}

static struct slice without_port(struct slice authority) {
    const char *colon = slice_find_last(authority, ':');
    return colon && !slice_ends_with(authority, SLICE("]")) ? slice_between(authority.data, colon)
                                                            : authority;
}

/* Gateways drop the port from a host, or add the default one. */
static bool may_name_origin(struct slice hosts, struct slice authority) {
    for (struct slice host; next_item(&hosts, &host);) {
        struct slice name = without_port(host);
        struct slice port = slice_after(host, name.size);
        bool is_any_port = !port.size || slice_is(port, ":80") || slice_is(port, ":443");
        if (is_any_port ? equal_nocase(name, without_port(authority))
                        : equal_nocase(host, authority)) {
            return true;
        }
    }
    return false;
}

static bool is_behind_gateway(const struct browser_headers *headers) {
    return has_header(headers, HEADER_FORWARDED_HOST) || has_header(headers, HEADER_FORWARDED) ||
           has_header(headers, HEADER_FORWARDED_FOR) || has_header(headers, HEADER_REAL_IP) ||
           has_header(headers, HEADER_VIA);
}

/* Browsers send Sec-Fetch-Site to loopback and from https, so without it something is between. */
static bool host_may_be_rewritten(const struct browser_headers *headers) {
    struct slice name = without_port(header_value(headers, HEADER_HOST));
    bool is_internal = !memchr(name.data, '.', name.size) || slice_starts_with(name, SLICE("127."));
    bool is_secure = slice_starts_with(header_value(headers, HEADER_ORIGIN), SLICE("https:"));
    return is_behind_gateway(headers) ||
           (has_header(headers, HEADER_USER_AGENT) && (is_internal || is_secure));
}

/* Same-origin POSTs carry Origin too, and so do requests that no browser makes. */
static bool is_cross_origin(const struct browser_headers *headers) {
    struct slice origin = header_value(headers, HEADER_ORIGIN);
    struct slice authority = authority_of(origin);
    struct slice site = header_value(headers, HEADER_FETCH_SITE);
    struct slice mode = header_value(headers, HEADER_FETCH_MODE);
    struct slice agent = header_value(headers, HEADER_USER_AGENT);
    if (agent.data && !slice_starts_with(agent, SLICE("Mozilla/"))) {
        return false;
    }
    if (site.data) {
        return (slice_is(site, "cross-site") || slice_is(site, "same-site")) &&
               (!mode.data || slice_is(mode, "cors")) &&
               (authority.data || slice_is(origin, "null"));
    }
    /* Node's fetch sends the mode alone. */
    return authority.data && !mode.data && has_header(headers, HEADER_HOST) &&
           !may_name_origin(header_value(headers, HEADER_HOST), authority) &&
           !may_name_origin(header_value(headers, HEADER_FORWARDED_HOST), authority) &&
           (has_header(headers, HEADER_FORWARDED_HOST) || !host_may_be_rewritten(headers));
}

/* ---- What the answer allows ----------------------------------------------------------------- */

static struct fault fault_in_origin(const struct browser_headers *headers, bool has_credentials) {
    struct slice allowed = header_value(headers, HEADER_ALLOW_ORIGIN);
    struct fault fault = {""};
    const char *text = "";
    if (!allowed.data) {
        text = "has no Access-Control-Allow-Origin; send that header with the page's origin";
    } else if (memchr(allowed.data, ',', allowed.size)) {
        text = "has several values for Access-Control-Allow-Origin; send exactly one, and have "
               "only one layer add it";
    } else if (slice_is(allowed, "*")) {
        text = has_credentials ? "allows the origin '*', which does not cover a request with "
                                 "cookies; name the page's origin, and allow credentials"
                               : "";
    } else if (!slice_equal(allowed, header_value(headers, HEADER_ORIGIN))) {
        snprintf(fault.text, sizeof fault.text,
                 "allows only the origin %s; send the page's origin exactly%s", show(allowed).text,
                 slice_ends_with(allowed, SLICE("/")) ? ", with no slash after it" : "");
        return fault;
    } else if (has_credentials &&
               !slice_is(header_value(headers, HEADER_ALLOW_CREDENTIALS), "true")) {
        text = "does not allow the request's cookies; send Access-Control-Allow-Credentials: true";
    }
    snprintf(fault.text, sizeof fault.text, "%s", text);
    return fault;
}

/* POST is safelisted, so it need not be named. A preflight does not show whether credentials will
 * follow, so wildcards get the benefit of the doubt. */
static struct fault fault_in_lists(const struct browser_headers *headers) {
    struct slice asked = header_value(headers, HEADER_ASKED_HEADERS);
    struct slice allowed = header_value(headers, HEADER_ALLOW_HEADERS);
    struct fault fault = {""};
    bool has_methods = lists_only_tokens(header_value(headers, HEADER_ALLOW_METHODS));
    if (!has_methods || !lists_only_tokens(allowed)) {
        snprintf(fault.text, sizeof fault.text,
                 "has an Access-Control-Allow-%s that browsers cannot parse; list bare names, with "
                 "commas between them",
                 has_methods ? "Headers" : "Methods");
        return fault;
    }
    bool has_wildcard = list_has(allowed, SLICE("*"));
    struct slice name;
    for (size_t count = 0; count < MAX_ASKED_HEADERS && next_item(&asked, &name); count++) {
        if (!(has_wildcard && !slice_is_nocase(name, "authorization")) &&
            !list_has(allowed, name)) {
            snprintf(fault.text, sizeof fault.text,
                     "does not allow the header %s%s; name it in Access-Control-Allow-Headers",
                     show(name).text, has_wildcard ? ", which '*' does not cover" : "");
            break;
        }
    }
    return fault;
}

/* Many gateways add the CORS headers themselves, after the response has passed here. */
static bool may_be_left_to_gateway(const struct browser_headers *headers) {
    return is_behind_gateway(headers) && !has_header(headers, HEADER_ALLOW_ORIGIN);
}

void judge_preflight(struct context *ctx, const struct browser_headers *headers, int status) {
    bool is_outage = status >= HTTP_BAD_GATEWAY && status <= HTTP_GATEWAY_TIMEOUT;
    /* A JSON body is what makes a browser ask for Content-Type. */
    if (headers->is_incomplete || is_outage || !has_header(headers, HEADER_ORIGIN) ||
        !slice_is(header_value(headers, HEADER_ASKED_METHOD), "POST") ||
        !list_has(header_value(headers, HEADER_ASKED_HEADERS), SLICE("content-type"))) {
        return;
    }
    struct fault fault = fault_in_origin(headers, false);
    if (status / 100 != 2) {
        snprintf(fault.text, sizeof fault.text,
                 "has status %d; answer OPTIONS with 2xx, before any login or redirect", status);
    } else if (may_be_left_to_gateway(headers)) {
        return;
    } else if (!fault.text[0]) {
        fault = fault_in_lists(headers);
    }
    if (fault.text[0]) {
        report(ctx, CHECK_PREFLIGHT_REFUSED, whole_stream(),
               "the page at %s gets a network error, and never posts its run: the answer to its "
               "preflight %s",
               show(header_value(headers, HEADER_ORIGIN)).text, fault.text);
    }
}

void judge_sharing(struct context *ctx, const struct browser_headers *headers, int status) {
    if (headers->is_incomplete || may_be_left_to_gateway(headers) || !is_cross_origin(headers)) {
        return;
    }
    struct fault fault = fault_in_origin(headers, has_header(headers, HEADER_COOKIE));
    if (fault.text[0]) {
        report(ctx, CHECK_RESPONSE_NOT_SHARED, once(whole_stream()),
               "the page at %s gets a network error in place of the %s: the response %s",
               show(header_value(headers, HEADER_ORIGIN)).text,
               status / 100 == 2 ? "answer" : "agent's status", fault.text);
    }
}
