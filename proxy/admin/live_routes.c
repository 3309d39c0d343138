#include "proxy/admin/live_routes.h"

#include "core/base/slice.h"
#include "proxy/admin/assets.h"
#include "proxy/admin/live_json.h"

#include <stdlib.h>

#define PREFIX "/live/"

struct reply {
    unsigned status;
    json_t *body; /* NULL when out of memory */
};

static struct reply found(json_t *body) {
    return (struct reply){MHD_HTTP_OK, body};
}

static struct reply refusal(unsigned status, const char *why) {
    return (struct reply){status, json_pack("{ss}", "error", why)};
}

/* NULL if it is absent or empty. */
static const char *argument(struct MHD_Connection *connection, const char *name) {
    const char *value = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
    return value && *value ? value : NULL;
}

static struct reply list_exchanges(const struct sinks *sinks, struct MHD_Connection *connection) {
    const char *severity = argument(connection, "severity");
    const char *rule = argument(connection, "rule");
    struct view_filter filter = {
        .route = argument(connection, "route"),
        .severity = live_severity_named(severity),
        .needs_symptom = slice_is(slice_of(severity), "symptom"),
        .rule = rule ? agui_rule_find(rule) : NULL,
        .id_part = argument(connection, "thread"),
    };
    if (severity && filter.severity == AGUI_SEVERITY_OFF && !filter.needs_symptom) {
        return refusal(MHD_HTTP_BAD_REQUEST, "The severity is error, warning, info or symptom.");
    }
    if (rule && !filter.rule) {
        return refusal(MHD_HTTP_BAD_REQUEST, "No rule has this ID.");
    }
    return found(live_exchanges_json(sinks_find(sinks, &history_sink), &filter));
}

static struct reply show_exchange(const struct sinks *sinks, struct MHD_Connection *connection) {
    const char *id = argument(connection, "id");
    if (!id || id[strspn(id, "0123456789")]) {
        return refusal(MHD_HTTP_BAD_REQUEST, "The id is a number from /live/exchanges.");
    }
    struct view view;
    if (!view_find(sinks_find(sinks, &history_sink), strtoull(id, NULL, 10), &view)) {
        return refusal(MHD_HTTP_NOT_FOUND, "This exchange is not in the history.");
    }
    json_t *exchange = live_exchange_json(&view);
    view_release(&view, 1);
    return found(exchange);
}

static struct reply show_totals(const struct sinks *sinks, struct MHD_Connection *connection) {
    (void)connection;
    return found(live_totals_json(sinks_find(sinks, &metrics_sink)));
}

static struct reply show_rules(const struct sinks *sinks, struct MHD_Connection *connection) {
    (void)sinks, (void)connection;
    return found(live_rules_json());
}

static const struct query {
    const char *path;
    struct reply (*answer)(const struct sinks *sinks, struct MHD_Connection *connection);
} queries[] = {
    {PREFIX "exchanges", list_exchanges},
    {PREFIX "exchange", show_exchange},
    {PREFIX "totals", show_totals},
    {PREFIX "rules", show_rules},
};

static const struct {
    const char *extension;
    const char *type;
} asset_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const struct query *find_query(const char *path) {
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        if (strcmp(path, queries[i].path) == 0) {
            return &queries[i];
        }
    }
    return NULL;
}

static const struct asset *find_asset(const char *path) {
    for (const struct asset *asset = live_assets; asset->name; asset++) {
        bool is_here = strcmp(asset->name, "index.html") == 0
                           ? strcmp(path, "/") == 0
                           : slice_starts_with(slice_of(path), SLICE(PREFIX)) &&
                                 strcmp(path + strlen(PREFIX), asset->name) == 0;
        if (is_here) {
            return asset;
        }
    }
    return NULL;
}

const char *live_route_type(const char *path) {
    const struct asset *asset = find_asset(path);
    for (size_t i = 0; asset && i < COUNT_OF(asset_types); i++) {
        if (slice_ends_with(slice_of(asset->name), slice_of(asset_types[i].extension))) {
            return asset_types[i].type;
        }
    }
    return find_query(path) ? "application/json" : NULL;
}

unsigned live_route_print(const struct sinks *sinks, const char *path,
                          struct MHD_Connection *connection, FILE *out) {
    const struct query *query = find_query(path);
    if (!query) {
        const struct asset *asset = find_asset(path);
        fwrite(asset->bytes, 1, asset->size, out);
        return MHD_HTTP_OK;
    }
    struct reply reply =
        sinks_find(sinks, &history_sink)
            ? query->answer(sinks, connection)
            : refusal(MHD_HTTP_NOT_FOUND, "The history is switched off by --live-exchanges 0.");
    size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    bool is_written = json_dumpf(reply.body, out, flags) == 0;
    json_decref(reply.body);
    fputc('\n', out);
    return is_written ? reply.status : MHD_HTTP_SERVICE_UNAVAILABLE;
}
