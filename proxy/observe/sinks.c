#include "proxy/observe/sinks.h"

#include "core/base/show.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
    FOR_SINKS_WITH(event, sinks) {
        *next++ = *sink;
    }
    return true;
}

void sinks_flush(const struct sinks *sinks) {
    FOR_SINKS_WITH(flush, sinks) {
        sink->row->flush(sink->state);
    }
}

void sinks_stop(struct sinks *sinks) {
    FOR_SINKS_WITH(stop, sinks) {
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

void sinks_close(const struct sinks *sinks, struct record *record) {
    FOR_SINKS_WITH(close, sinks) {
        sink->row->close(SINK_CALL(sink, record));
    }
    record->validator = NULL;
    record->settings = NULL;
    sinks_give_back(sinks, record);
}

void sinks_give_back(const struct sinks *sinks, struct record *record) {
    while (record->next_taker < sinks->count) {
        const struct running_sink *sink = &sinks->all[record->next_taker++];
        if (sink->row->take && sink->row->take(SINK_CALL(sink, record))) {
            return;
        }
    }
    FOR_SINKS_WITH(done, sinks) {
        sink->row->done(SINK_CALL(sink, record));
    }
    record_drop_transcript(record);
    record_release(record);
}

void sinks_refusal(const struct sinks *sinks, enum refusal refusal) {
    FOR_SINKS_WITH(refusal, sinks) {
        sink->row->refusal(sink->state, refusal);
    }
}

void sinks_tally(const struct sinks *sinks, enum tally tally, uint64_t count) {
    FOR_SINKS_WITH(tally, sinks) {
        sink->row->tally(sink->state, tally, count);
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
    FOR_SINKS_WITH(notice, sinks) {
        sink->row->notice(sink->state, level, event, message);
    }
}
