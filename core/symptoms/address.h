/* Results that are an object's default text form, which tells where it is and not what it holds. */
#pragma once

#include "core/symptoms/sites.h"

/* A longer result is not looked at. */
enum { MOST_ADDRESS_BYTES = 16 * 1024 };

bool is_only_addresses(struct slice text);

/* `content` is that of a result for `call`, and `pointer` leads to it. */
void judge_result_form(struct context *ctx, const struct chat_id *call, struct jvalue content,
                       const char *pointer);
