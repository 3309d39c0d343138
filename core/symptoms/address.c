#include "core/symptoms/address.h"

enum { LEAST_HEX_DIGITS = 6, MOST_JAVA_DIGITS = 8 };

static bool is_among(char c, const char *set) {
    return c && strchr(set, c);
}

static size_t count_hex_at_end(struct slice text) {
    size_t count = 0;
    while (count < text.size &&
           is_among(text.data[text.size - 1 - count], "0123456789abcdefABCDEF")) {
        count++;
    }
    return count;
}

/* Each of these returns the size of the form that `text` begins with, or 0. */

/* <shop.Cart object at 0x7f3a>, <coroutine object load at 0x7f3a> */
static size_t python_form(struct slice text) {
    size_t depth = 0;
    for (size_t i = 0; i < text.size && (depth || !i); i++) {
        depth += text.data[i] == '<';
        if (depth && text.data[i] == '>' && !--depth) {
            size_t digits = count_hex_at_end(slice_up_to(text, i));
            bool has_address = slice_ends_with(slice_up_to(text, i - digits), SLICE(" at 0x"));
            return digits >= LEAST_HEX_DIGITS && has_address ? i + 1 : 0;
        }
    }
    return 0;
}

/* [object Object], [object Promise] */
static size_t javascript_form(struct slice text) {
    const struct slice start = SLICE("[object ");
    size_t size = start.size;
    if (!slice_starts_with(text, start)) {
        return 0;
    }
    while (size < text.size && (text.data[size] | ' ') >= 'a' && (text.data[size] | ' ') <= 'z') {
        size++;
    }
    return size > start.size && size < text.size && text.data[size] == ']' ? size + 1 : 0;
}

/* com.shop.Cart@1b6d3586 */
static size_t java_form(struct slice text) {
    size_t size = 0;
    bool has_class = false;
    for (; size < text.size && !is_among(text.data[size], " ,]\"'"); size++) {
        has_class |=
            size && text.data[size - 1] == '.' && text.data[size] >= 'A' && text.data[size] <= 'Z';
    }
    size_t digits = count_hex_at_end(slice_up_to(text, size));
    return has_class && digits >= LEAST_HEX_DIGITS && digits <= MOST_JAVA_DIGITS &&
                   slice_ends_with(slice_up_to(text, size - digits), SLICE("@"))
               ? size
               : 0;
}

/* Between the forms stands only what makes a list or a JSON string of them. */
bool is_only_addresses(struct slice text) {
    bool has_one = false;
    while (text.size) {
        size_t size = javascript_form(text);
        if (!size && is_among(text.data[0], "[](), \n\"'")) {
            text = slice_after(text, 1);
            continue;
        }
        size = size ? size : text.data[0] == '<' ? python_form(text) : java_form(text);
        if (!size) {
            return false;
        }
        has_one = true;
        text = slice_after(text, size);
    }
    return has_one;
}

void judge_result_form(struct context *ctx, const struct chat_id *call, struct jvalue content,
                       const char *pointer) {
    struct jwalk parts = jwalk_items(content.size <= MOST_ADDRESS_BYTES ? content : NO_JVALUE);
    if (jwalk_next(&parts)) {
        struct jvalue text = jvalue_get(parts.value, "text");
        content = jwalk_next(&parts) ? NO_JVALUE : text;
    }
    if (content.size <= MOST_ADDRESS_BYTES && is_only_addresses(text_of(ctx, content)) &&
        first_time_for(ctx, tool_of(call), CHECK_RESULT_IS_ADDRESS)) {
        report(ctx, CHECK_RESULT_IS_ADDRESS, about(tool_of(call), in_chat(NO_EVENT, here(pointer))),
               "the card of tool call %s shows an object's default text form in place of its data; "
               "serialise the result as JSON or text",
               show(call->entry.key).text);
    }
}
