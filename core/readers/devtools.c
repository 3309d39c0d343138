/* An export of AG-UI DevTools (.agui.jsonl): a header, the requests, and then the events and
 * keepalives of all connections in the order in which they came. Each connection is an entry. */
#include "core/json/scan.h"
#include "core/readers/export.h"
#include "core/readers/json_reader.h"
#include "core/readers/readers.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

enum { SCHEMA_VERSION = 1, MAX_CONNECTIONS = 100000 };

struct connection {
    struct export_entry entry;
    double started_ms;
};

struct devtools {
    struct inspection *inspection;
    json_t *positions;         /* by connId: the place in `connections` */
    struct buffer connections; /* of struct connection */
    size_t bytes;              /* of all records so far */
    bool is_redacted;
};

static size_t connection_count(const struct devtools *devtools) {
    return devtools->connections.size / sizeof(struct connection);
}

static struct connection *connection_at(const struct devtools *devtools, size_t position) {
    return (struct connection *)(void *)devtools->connections.data + position;
}

static double time_of(struct jvalue record) {
    return jvalue_number(jvalue_get(record, "tMs"));
}

/* Adds it if it is new, or the record is a second request. NULL if there is no room. */
static struct connection *find_connection(struct devtools *devtools, struct jvalue record,
                                          int64_t line) {
    struct slice id = jvalue_source(jvalue_get(record, "connId"));
    id = id.data ? id : SLICE("");
    json_t *known = json_object_getn(devtools->positions, id.data, id.size);
    struct connection *found =
        known ? connection_at(devtools, (size_t)json_integer_value(known)) : NULL;
    if (found && !(found->entry.method.size && jvalue_is(jvalue_get(record, "kind"), "request"))) {
        return found;
    }
    size_t position = connection_count(devtools);
    struct connection added = {export_entry_new(line), time_of(record)};
    added.entry.status = HTTP_OK;
    added.entry.lacks_response_head = true;
    added.entry.body_fault = "the export has no event of it, and does not say why";
    bool is_added = json_object_setn_new_nocheck(devtools->positions, id.data, id.size,
                                                 json_integer((json_int_t)position)) == 0 &&
                    buffer_append(&devtools->connections, BYTES_OF(added));
    return is_added ? connection_at(devtools, position) : NULL;
}

/* The export has no headers, so the request gets those that the official client sends. */
static void read_request(struct export_entry *entry, struct jvalue record) {
    struct jvalue input = jvalue_if(jvalue_get(record, "input"), J_OBJECT);
    if (jvalue_exists(input)) {
        export_entry_set_target(entry, jvalue_get(record, "method"), jvalue_get(record, "url"));
        fields_add(&entry->request_headers, SLICE("Content-Type"), SLICE("application/json"));
        fields_add(&entry->request_headers, SLICE("Accept"), SLICE(EVENT_STREAM));
        buffer_append(&entry->request_body, jvalue_source(input));
    }
}

/* A payload that was no JSON is kept as a string, like a comment. */
static void read_frame(struct connection *connection, struct jvalue record, bool is_event,
                       int64_t line) {
    struct export_entry *entry = &connection->entry;
    struct jvalue content = jvalue_get(record, is_event ? "event" : "comment");
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    size_t size_before = entry->body.size;
    export_entry_add_frame(entry, is_event ? "data: " : ": ",
                           content.kind == J_STRING ? jvalue_text(content, &scratch)
                                                    : jvalue_source(content));
    entry->body_fault = is_event ? NULL : entry->body_fault;
    agui_time at = export_duration(time_of(record) - connection->started_ms);
    export_entry_add_piece(entry, (struct body_piece){entry->body.size - size_before, at, line});
    buffer_fini(&scratch);
}

/* Returns what is wrong with the record, or NULL. Other kinds of record are no traffic. */
static const char *read_record(struct devtools *devtools, struct slice text, int64_t line) {
    devtools->bytes += text.size;
    if (devtools->bytes > MAX_ENTRY_BYTES) {
        return "the export is larger than 256 MiB";
    }
    struct jvalue record = scan_json(text, SCAN_MAX_DEPTH).value;
    struct jvalue kind = jvalue_get(record, "kind");
    if (kind.kind != J_STRING) {
        return "this is no record of AG-UI DevTools: expected a JSON object with a \"kind\"";
    }
    if (jvalue_is(kind, "header")) {
        devtools->is_redacted |= jvalue_has_items(jvalue_get(record, "redacted"));
        return jvalue_number(jvalue_get(record, "schemaVersion")) > SCHEMA_VERSION
                   ? "this release reads only schemaVersion 1 of AG-UI DevTools"
                   : NULL;
    }
    bool is_request = jvalue_is(kind, "request");
    if (!is_request && !jvalue_is(kind, "event") && !jvalue_is(kind, "keepalive")) {
        return NULL;
    }
    struct connection *connection = find_connection(devtools, record, line);
    if (!connection) {
        return "there is no room for another connection; the limit is 100,000";
    }
    if (is_request) {
        read_request(&connection->entry, record);
    } else {
        read_frame(connection, record, jvalue_is(kind, "event"), line);
    }
    return NULL;
}

static bool read_records(struct devtools *devtools, struct input *input) {
    struct json_reader reader = json_reader_of(input, MAX_ENTRY_BYTES);
    bool is_read = true;
    while (is_read && json_reader_peek(&reader) != EOF && (is_read = json_reader_value(&reader))) {
        const char *fault = read_record(devtools, buffer_slice(&reader.value), reader.value_line);
        is_read = !fault || inspection_fail(devtools->inspection, "line %" PRId64 ": %s",
                                            reader.value_line, fault);
    }
    buffer_fini(&reader.value);
    return is_read;
}

/* Placeholders stand for text, arguments and state, and the agent is not to blame for those. */
static void allow_for_redaction(struct inspection *inspection) {
    static const char *const on_content[] = {"AGUI204", "AGUI302", "AGUI1302"};
    for (const agui_rule *rule = agui_rule_at(0); rule; rule = agui_rule_at(rule->index + 1)) {
        if (rule->is_symptom || strcmp(rule->category, "a2ui") == 0 ||
            slice_find(slice_of(rule->id), on_content, COUNT_OF(on_content)) <
                COUNT_OF(on_content)) {
            agui_config_set_severity(inspection->config, rule->id, "off");
        }
    }
    inspection->presentation = (struct presentation){0};
    inspection_note_unchecked(inspection, "the export is redacted, so tool arguments, patches, "
                                          "A2UI and symptoms were not judged");
}

bool read_devtools(struct input *input) {
    struct devtools devtools = {
        .inspection = input->inspection,
        .positions = json_object(),
        .connections = buffer_with_limit(MAX_CONNECTIONS * sizeof(struct connection)),
    };
    struct export export;
    bool is_read = export_open(&export, input->inspection, "DevTools export") &&
                   read_records(&devtools, input);
    if (is_read && devtools.is_redacted) {
        allow_for_redaction(input->inspection);
    }
    for (size_t i = 0; i < connection_count(&devtools); i++) {
        struct export_entry *entry = &connection_at(&devtools, i)->entry;
        if (is_read) {
            is_read = export_take(&export, entry);
        } else {
            export_entry_fini(entry);
        }
    }
    buffer_fini(&devtools.connections);
    json_decref(devtools.positions);
    return export_close(&export, is_read);
}
