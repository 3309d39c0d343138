/* Appends JSON tokens to a buffer, whose status tells of any failure. */
#pragma once

#include "core/base/buffer.h"

/* Keys and values put their own comma first where one is due. */
struct jwriter {
    struct buffer *out;
    bool comma_due;
    bool escapes_surrogates; /* strings are as jvalue_text() gives them */
};

void jwrite_open(struct jwriter *json, char bracket);
void jwrite_close(struct jwriter *json, char bracket);
void jwrite_key(struct jwriter *json, struct slice key);

void jwrite_literal(struct jwriter *json, const char *literal);
void jwrite_string(struct jwriter *json, struct slice text);
void jwrite_integer(struct jwriter *json, int64_t value);

/* NaN and the infinities become null, as in JSON.stringify. */
void jwrite_real(struct jwriter *json, double value);
