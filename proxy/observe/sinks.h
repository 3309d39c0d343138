/* A sink is somewhere that the records of exchanges go: the log, the metrics and so on. The
 * observer knows only their table, and calls them in its order. No call to a sink can fail, or may
 * block. */
#pragma once

#include "config/settings.h"
#include "proxy/record/labels.h"
#include "proxy/record/record.h"

/* Why the proxy turned a request away. */
enum refusal { REFUSAL_BAD_REQUEST, REFUSAL_OVERLOAD, REFUSAL_TIMEOUT, REFUSAL_COUNT };

const char *refusal_name(enum refusal refusal);

/* What became of a sink's own work, for the metrics. */
enum tally {
    TALLY_HISTORY_BACKLOG, /* exchanges that the history lost */
    TALLY_HISTORY_WRITE_FAILED,
    TALLY_HISTORY_CAPTURES_LOST, /* of exchanges that it has */
    TALLY_SPANS_EXPORTED,
    TALLY_SPANS_LIMIT, /* spans that were dropped */
    TALLY_SPANS_BACKLOG,
    TALLY_SPANS_EXPORT_FAILED,
    TALLY_COUNT,
};

/* What a sink is called with. It may keep the record by record_hold(). */
struct sink_call {
    void *sink; /* its own state */
    void *memo; /* its own part of the record, which begins zeroed */
    struct record *record;
};

struct timed_event {
    size_t type;
    agui_time at;
    agui_time wait; /* since the last event or the request's end, less any proxy delay */
};

/* What a sink may use of the proxy. All of it outlives the sinks. */
struct sink_setup {
    const struct settings *settings;
    struct records *records;
    const struct labels *labels;
    const agui_budget *budget;
    const agui_baseline *baseline; /* or NULL */
    const struct sinks *sinks;
    size_t thread_slots; /* how many OS threads may have records */
};

/* Any function may be NULL. Arguments are borrowed. Different exchanges call from different threads
 * at once, but each from one at a time. */
struct sink {
    size_t state_bytes;
    size_t memo_bytes;

    /* Whether the settings ask for it. NULL if it is always on. */
    bool (*is_wanted)(const struct settings *settings);
    /* Fills the zeroed state. `stop` follows whatever the result. */
    bool (*start)(void *sink, const struct sink_setup *setup);
    /* Every exchange has been closed. It must give back every record that it has taken. */
    void (*flush)(void *sink);
    void (*stop)(void *sink);

    void (*open)(const struct sink_call *call);
    void (*event)(const struct sink_call *call, const struct timed_event *event);
    void (*finding)(const struct sink_call *call, const agui_finding *finding);
    /* For findings past --max-findings, of which only the number is known. */
    void (*unreported)(const struct sink_call *call, const agui_rule *rule, agui_severity severity,
                       uint64_t count);
    void (*skip)(const struct sink_call *call, size_t reason, const char *detail);
    /* The exchange has ended, and its validator is still there. */
    void (*close)(const struct sink_call *call);
    /* For slow work that adds to the record. True if the sink has taken the record to a thread of
     * its own, which then has it until that calls sinks_give_back(). */
    bool (*take)(const struct sink_call *call);
    /* No sink has more to add to the record. */
    void (*done)(const struct sink_call *call);

    /* These three need no exchange. A notice is about the proxy itself; `event` is a fixed word. */
    void (*refusal)(void *sink, enum refusal refusal);
    void (*tally)(void *sink, enum tally tally, uint64_t count);
    void (*notice)(void *sink, agui_severity level, const char *event, const char *message);
};

enum { MAX_SINKS = 8 };

struct running_sink {
    const struct sink *row;
    void *state;
    size_t memo_offset;
};

/* A `const struct sink_call *` that lasts to the end of the block. */
#define SINK_CALL(sink, record)                                                                    \
    (&(struct sink_call){(sink)->state, (record)->memos + (sink)->memo_offset, record})

/* The sinks that are switched on. Zeroed, it has none. */
struct sinks {
    /* Events are many and few sinks want them, so those are listed apart too. */
    struct running_sink wanting_events[MAX_SINKS + 1]; /* ends in one with no row */
    struct running_sink all[MAX_SINKS];
    size_t count;
};

/* `table` has up to MAX_SINKS rows, and then NULL. Call sinks_stop() whatever the result. */
bool sinks_start(struct sinks *sinks, const struct sink *const table[],
                 const struct sink_setup *setup);
void sinks_flush(const struct sinks *sinks);
void sinks_stop(struct sinks *sinks);

/* The state of a sink; NULL if it is switched off. */
void *sinks_find(const struct sinks *sinks, const struct sink *row);

/* Heads a loop over the sinks that have `function`, each as `sink`. */
#define FOR_SINKS_WITH(function, sinks)                                                            \
    for (const struct running_sink *sink = (sinks)->all; sink < (sinks)->all + (sinks)->count;     \
         sink++)                                                                                   \
        if (sink->row->function)

static inline void sinks_event(const struct sinks *sinks, struct record *record,
                               const struct timed_event *event) {
    for (const struct running_sink *sink = sinks->wanting_events; sink->row; sink++) {
        sink->row->event(SINK_CALL(sink, record), event);
    }
}

/* Calls every `close`, then each `take` in turn, then every `done`, and releases the record. */
void sinks_close(const struct sinks *sinks, struct record *record);
/* Goes on with that, on this thread, after a sink has taken the record. */
void sinks_give_back(const struct sinks *sinks, struct record *record);

void sinks_refusal(const struct sinks *sinks, enum refusal refusal);
void sinks_tally(const struct sinks *sinks, enum tally tally, uint64_t count);
__attribute__((format(printf, 4, 5))) void sinks_notice(const struct sinks *sinks,
                                                        agui_severity level, const char *event,
                                                        const char *format, ...);
