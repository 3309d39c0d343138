/* What a finding is known by from one run to the next: no ids, indexes or times. */
#pragma once

#include "core/base/buffer.h"
#include "core/json/pointer.h"

enum identity_part {
    IDENTITY_RULE,
    IDENTITY_CHECK,
    IDENTITY_ROUTE,
    IDENTITY_EVENT_TYPE,
    IDENTITY_POINTER,
    IDENTITY_TOOL,
    IDENTITY_STEP,
    IDENTITY_PARTS,
};

/* Their keys in JSON. */
extern const char *const identity_keys[IDENTITY_PARTS];

/* Each part is borrowed, or NULL. The pointer and the step may still have their ids. */
struct identity {
    const char *parts[IDENTITY_PARTS];
};

/* Appends its line in a baseline: a JSON object in ASCII, and LF. Equal identities give equal
 * lines. Saved baselines and SARIF's fingerprints rest on this, so it must not change. */
void identity_append_line(const struct identity *identity, struct buffer *out);

/* The route of a request's path: in printable ASCII, with a star for each segment that is an id,
 * and no slash at its end. Either id may be NULL. */
struct pointer route_of_path(const char *path, const char *thread_id, const char *run_id);
