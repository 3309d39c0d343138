#include "proxy/observe/sinks.h"

#include "core/base/show.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Heads a loop over the sinks that have `function`, each as `sink`. */
#define FOR_SINKS_WITH(function)                                                                   \
    for (const struct running_sink *sink = sinks->all; sink < sinks->all + sinks->count; sink++)   \
        if (sink->row->function)

const char *refusal_name(enum refusal refusal) {
    static const char *const names[REFUSAL_COUNT] = {"bad_request", "overload", "timeout"};
    return names[refusal];
}

static bool start(struct sinks *sinks, const struct sink *row, const struct sink_setup *setup) {
    void *state = calloc(1, row->state_bytes);
    if (!state) {
        return false;
    }
    size_t *memo_bytes = &setup->records->memo_bytes;
    sinks->all[sinks->count++] = (struct running_sink){row, state, *memo_bytes};
    *memo_bytes += (row->memo_bytes + MEMO_ALIGNMENT - 1) / MEMO_ALIGNMENT * MEMO_ALIGNMENT;
    return !row->start || row->start(state, setup);
}

bool sinks_start(struct sinks *sinks, const struct sink *const table[],
                 const struct sink_setup *setup) {
    for (const struct sink *row; (row = *table); table++) {
        if ((!row->is_wanted || row->is_wanted(setup->settings)) && !start(sinks, row, setup)) {
            return false;
        }
    }
    struct running_sink *next = sinks->wanting_events;
    FOR_SINKS_WITH(event) {
        *next++ = *sink;
    }
    return true;
}

void sinks_flush(const struct sinks *sinks) {
    FOR_SINKS_WITH(flush) {
        sink->row->flush(sink->state);
    }
}

void sinks_stop(struct sinks *sinks) {
    FOR_SINKS_WITH(stop) {
        sink->row->stop(sink->state);
    }
    while (sinks->count) {
        free(sinks->all[--sinks->count].state);
    }
}

void *sinks_find(const struct sinks *sinks, const struct sink *row) {
    for (size_t i = 0; i < sinks->count; i++) {
        if (sinks->all[i].row == row) {
            return sinks->all[i].state;
        }
    }
    return NULL;
}

void sinks_open(const struct sinks *sinks, struct record *record) {
    FOR_SINKS_WITH(open) {
        sink->row->open(SINK_CALL(sink, record));
    }
}

void sinks_finding(const struct sinks *sinks, struct record *record, const agui_finding *finding) {
    FOR_SINKS_WITH(finding) {
        sink->row->finding(SINK_CALL(sink, record), finding);
    }
}

void sinks_unreported(const struct sinks *sinks, struct record *record, const agui_rule *rule,
                      agui_severity severity, uint64_t count) {
    FOR_SINKS_WITH(unreported) {
        sink->row->unreported(SINK_CALL(sink, record), rule, severity, count);
    }
}

void sinks_skip(const struct sinks *sinks, struct record *record, size_t reason,
                const char *detail) {
    FOR_SINKS_WITH(skip) {
        sink->row->skip(SINK_CALL(sink, record), reason, detail);
    }
}

void sinks_close(const struct sinks *sinks, struct record *record) {
    sinks_hold(record);
    FOR_SINKS_WITH(close) {
        sink->row->close(SINK_CALL(sink, record));
    }
    record->validator = NULL;
    sinks_release(sinks, record);
}

void sinks_hold(struct record *record) {
    record->busy_sinks++;
}

void sinks_release(const struct sinks *sinks, struct record *record) {
    if (--record->busy_sinks == 0) {
        record_drop_transcript(record);
        FOR_SINKS_WITH(done) {
            sink->row->done(SINK_CALL(sink, record));
        }
        record_release(record);
    }
}

void sinks_refusal(const struct sinks *sinks, enum refusal refusal) {
    FOR_SINKS_WITH(refusal) {
        sink->row->refusal(sink->state, refusal);
    }
}

void sinks_notice(const struct sinks *sinks, agui_severity level, const char *event,
                  const char *format, ...) {
    char formatted[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    char message[sizeof formatted];
    copy_as_utf8(message, sizeof message, slice_of(formatted));
    FOR_SINKS_WITH(notice) {
        sink->row->notice(sink->state, level, event, message);
    }
}
