/* The retired `binary` part of a message's content, which the client turns into a media part. */
#pragma once

#include "core/conversation/words.h"

/* Tells which media a list of parts has already. Set the first two members, and zero the rest. */
struct media_index {
    struct chat *chat;
    struct jvalue parts; /* borrowed */
    bool is_built;
    struct growing prints; /* sorted fingerprints */
};

void media_index_fini(struct media_index *media);

/* Writes nothing for a part with neither data nor URL, or one that the list has in both forms. */
void write_binary_as_media(struct jwriter *json, struct media_index *media, struct jvalue part);
