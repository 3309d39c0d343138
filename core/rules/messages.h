/* One id names one message, and an encrypted value names a message or call that exists. */
#pragma once

#include "core/rules/owners.h"

/* `answers` is the call that a result is for, or 0. */
void message_use(struct context *ctx, struct message *message, enum message_kind kind,
                 fingerprint answers);
void on_encrypted_value(struct ids *ids, const struct event *event, struct owner *tag);
