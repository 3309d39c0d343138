#include "core/redact/bodies.h"

#include "core/base/utf8.h"
#include "core/catalog/config.h"
#include "core/decode/media_type.h"
#include "core/redact/clues.h"
#include "core/redact/events.h"
#include "core/redact/frames.h"

enum { HTTP_FIRST_ERROR = 400 };

static void walk(struct pieces *pieces, const struct bodies *bodies) {
    struct redactor *r = pieces->redactor;
    r->sheet = (struct sheet){bodies->request.data, bodies->veiled_request};
    if (bodies->request.size) {
        request_redact(pieces, utf8_without_bom(bodies->request));
    }
    r->sheet = (struct sheet){bodies->response.data, bodies->veiled_response};
    if (bodies->response.size) {
        frames_redact(pieces, media_type_framing(media_type_of(bodies->content_type)),
                      bodies->response);
    }
    if (bodies->status >= HTTP_FIRST_ERROR) {
        clue_restore_phrase(r, bodies->response);
    }
}

bool bodies_veil(const struct bodies *bodies, const agui_config *config) {
    struct redactor r = {.scratch = buffer_with_limit(SIZE_MAX),
                         .config = config,
                         .is_ag_ui = bodies->is_ag_ui,
                         .concessions = bodies->concessions};
    struct pieces pieces;
    pieces_init(&pieces, &r);
    if (trie_init(&r.trie, &config->hash_key)) {
        walk(&pieces, bodies);
        pieces_veil(&pieces);
        walk(&pieces, bodies);
    }
    pieces_fini(&pieces);
    redactor_release(&r, &r.scratch);
    r.has_failed |= r.trie.nodes.status != BUFFER_OK;
    r.has_failed |= !demands_free(r.demands);
    trie_fini(&r.trie);
    table_fini(&r.fitted, NULL);
    table_fini(&r.component_ids, NULL);
    return !r.has_failed;
}

size_t bodies_max_expansion(const agui_config *config) {
    return config->limits[AGUI_LIMIT_EXPANSION];
}
