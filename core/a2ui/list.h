/* One list of A2UI messages, applied to an empty state, and the steps of applying it. */
#pragma once

#include "core/a2ui/catalogs.h"
#include "core/a2ui/envelope.h"

#define NO_INDEX SIZE_MAX
#define NO_ITEM UINT32_MAX

/* What the list came in. */
enum carrier { CARRIER_ACTIVITY, CARRIER_RESULT, CARRIER_ARGUMENTS, CARRIER_BARE, CARRIER_REQUEST };

/* Where a message stands: in which event, and at which item of which array in it. */
struct origin {
    struct place place;
    const char *array; /* a static pointer; NULL if the message is the whole payload */
    uint32_t index;    /* NO_ITEM if `array` is the message's own place */
    bool is_patch_value;
};

/* A part of a message: what a finding points at, and the ids that it names. */
struct spot {
    struct message_list *list;
    struct origin origin;
    enum operation operation;
    enum dialect dialect;
    struct surface *surface;     /* or NULL */
    size_t position;             /* in `components`, or NO_INDEX */
    struct component *component; /* or NULL */
};

/* A component as one message gave it. */
struct definition {
    SLIST_ENTRY(definition) replaced_link;
    struct spot spot;
    struct component_type type;
    bool misshapen;
    bool has_misfit;            /* against its type's schema */
    bool is_unsure;             /* a limit cut that check short */
    bool is_typed;              /* in v0.8 that waits for beginRendering, which names the catalog */
    struct buffer marked_links; /* of struct jvalue: where the client's catalog expects ids */
    struct jvalue json;         /* these three are in `text` */
    struct jvalue body;         /* what holds the properties: in v0.8, the inside of the wrapper */
    struct jvalue wrapper;      /* v0.8: the type's name */
    char text[];
};

/* A component's part in the searches of graph.h, which run once. */
struct node {
    size_t first_edge;
    size_t end_edge;
    unsigned marks;
    const struct component *last_parent;
    struct component *next; /* in a queue, or down the path of a search */
    struct component *back; /* in a stack */
    size_t next_edge;
    size_t depth;
    uint64_t path_sum;
    size_t first_use;
    size_t end_use;
    size_t last_start;
};

struct component {
    struct entry entry;
    STAILQ_ENTRY(component) link;
    struct definition *definition; /* owned; NULL for a v0.8 root that has only been named */
    uint64_t batch;                /* the last that listed it */
    uint64_t drawn_in;             /* the last drawing that had it */
    bool is_being_drawn;
    struct node node;
};

/* What a surface has gathered since it was last created. */
struct contents {
    bool created;       /* by a createSurface of this list */
    bool inherited;     /* it may have parts that this list does not show */
    bool unproven;      /* it drew UNKNOWN_SURFACE, so its updates do not make it live */
    bool implicit;      /* a v0.8 message made it */
    bool lacks_catalog; /* it is 1.0's, and names none */
    enum dialect dialect;
    struct catalog catalog;
    struct document data;
    enum tree_status data_status; /* the limit that has lost it */
    bool data_is_doubtful;        /* an update was faulty, so what was meant is not known */
    struct component *named_root; /* by beginRendering */
    struct table components;
    STAILQ_HEAD(, component) in_order;
    size_t count;
    SLIST_HEAD(, definition) replaced;
    struct spot last_batch;
    size_t bytes;
};

#define FOR_EACH_COMPONENT(each, contents)                                                         \
    for (struct component * (each) = STAILQ_FIRST(&(contents)->in_order); (each);                  \
         (each) = STAILQ_NEXT(each, link))

struct surface {
    struct entry entry;
    STAILQ_ENTRY(surface) link;
    enum surface_state state;
    bool has_delete;  /* somewhere in the list */
    bool has_changed; /* since it was last drawn */
    STAILQ_ENTRY(surface) changed_link;
    fingerprint last_drawing;
    struct contents contents;
};

struct message_list {
    struct a2ui *a2ui;
    enum carrier carrier;
    uint64_t serial;
    struct render_attempt *attempt; /* holds the findings, for CARRIER_ARGUMENTS */
    struct jvalue unsearched;       /* the messages in hand, until their deletes are looked for */
    struct table surfaces;
    STAILQ_HEAD(, surface) in_order;
    STAILQ_HEAD(, surface) changed;
    struct message_list *ends_with; /* the next list that ends at the same moment */
    size_t bytes;
};

static inline struct spot spot_at(struct message_list *list, struct origin origin) {
    return (struct spot){.list = list,
                         .origin = origin,
                         .operation = OP_NONE,
                         .dialect = DIALECT_0_9,
                         .position = NO_INDEX};
}

static inline struct context *context_of(const struct spot *spot) {
    return spot->list->a2ui->ctx;
}

/* A message for the surface had to be skipped. Accepts NULL. */
static inline void surface_inherit(struct surface *surface) {
    if (surface) {
        surface->state = SURFACE_LIVE;
        surface->contents.inherited = true;
    }
}

static inline bool is_opaque(const struct definition *definition) {
    return !definition->type.in_catalog || definition->misshapen || definition->has_misfit ||
           definition->is_unsure;
}

/* A function below that returns NULL for lack of room has ended the judging of A2UI. */

/* messages.c */
void apply_message(struct message_list *list, struct origin origin, struct jvalue message);
/* `origin.index` is set for each item in turn. */
void apply_messages(struct message_list *list, struct origin origin, struct jvalue messages);
/* The arguments of render_a2ui: a create and one batch. */
void apply_arguments(struct message_list *list, struct origin origin, struct jvalue arguments);

/* surfaces.c */
struct message_list *list_new(struct a2ui *a2ui, enum carrier carrier);
void list_free(struct message_list *list);
/* NULL for an id that is no string. */
struct surface *surface_get(struct message_list *list, struct jvalue id);
void surface_create(const struct spot *spot, struct catalog catalog);
/* For an update or a delete: the surface is live afterwards, if only as an inherited one. */
void surface_require(const struct spot *spot);
void surface_begin_rendering(const struct spot *spot, struct jvalue root, struct jvalue catalog_id);
void surface_delete(const struct spot *spot);

/* components.c */
struct component *component_get(const struct spot *spot, struct jvalue id);
/* NULL unless the surface has a definition for it. */
struct component *component_find(const struct spot *spot, struct jvalue id);
/* NULL unless it has a definition. */
struct component *contents_root(const struct a2ui *a2ui, const struct contents *contents);
void components_apply(const struct spot *spot, struct jvalue components);
/* Judges the v0.8 components that have waited for the surface's catalog. */
void components_take_catalog(struct contents *contents);
void components_free(struct contents *contents);

/* properties.c */
/* Sets the definition's type. */
void judge_type(struct definition *definition, struct catalog catalog, struct jvalue name);
/* Leaves the checker with the marks of its values, sorted. */
void judge_properties(struct definition *definition);
/* By place, and at one place the highest first. */
void marks_sort(struct checker *checker, size_t first);

/* functions.c: straight after judge_properties(). */
void judge_calls(const struct definition *definition);

/* payloads.c */
/* Returns whether they fit. */
bool judge_payload_members(const struct spot *spot, struct jvalue payload);
void judge_theme(const struct spot *spot, struct jvalue theme);
/* What v0.8 has around a component's properties. */
void judge_wrapper(const struct definition *definition);

/* paths.c */
/* Returns whether it is sound. */
bool judge_update_path(const struct spot *spot, struct jvalue path);
void judge_path_escapes(const struct definition *definition);
/* For a component that is known to be outside every template. */
void judge_path_scope(const struct definition *definition);
/* Whether one of those has reported it in this run. */
bool path_has_fault(const struct definition *definition, struct jvalue path);

/* list_end.c: the checks for the end of `first`, and of each list that ends with it. */
void judge_end_of_lists(struct message_list *first);

/* faults.c: a run reports each rule once for a surface, a component and a `subject`, which is the
 * offending id, key or path. `tail` continues the spot's pointer. The message gets the ids. */
void fault(const struct spot *spot, enum check check, const char *tail, struct slice subject,
           const char *format, ...) __attribute__((format(printf, 5, 6)));
/* Whether fault() would say anything: ask before working out a costly message. */
bool fault_is_new(const struct spot *spot, enum check check, struct slice subject);
/* How the message of a fault begins: its ids, up to and with the first ": ". Returns the size. */
enum { IDS_CAPACITY = 2 * sizeof(struct shown) + 32 };
size_t spot_name_ids(const struct spot *spot, char text[IDS_CAPACITY]);
bool spot_is_history(const struct spot *spot);
void faults_release(struct a2ui *a2ui, const struct render_attempt *attempt, bool lowered);
void faults_free(struct render_attempt *attempt);
/* "/key", for a key from a peer. */
struct pointer pointer_to_key(struct jvalue key);

/* A few names for a message. Zeroed, it is empty. */
struct name_list {
    size_t count;
    char text[480];
};
/* Returns false, and adds nothing, once the list is long enough. */
bool name_list_add(struct name_list *list, const char *separator, struct slice name);
