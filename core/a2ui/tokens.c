#include "core/a2ui/tokens.h"

static enum token take_string(struct tokens *tokens) {
    struct scanner scanner = scanner_of(slice_between(tokens->at, tokens->end), 0);
    const char *after = scan_string(&scanner, tokens->at, &tokens->string);
    tokens->at = after ? skip_blanks(after, tokens->end) : tokens->end;
    return tokens->at < tokens->end && *tokens->at == ':' ? TOKEN_KEY : TOKEN_STRING;
}

enum token tokens_next(struct tokens *tokens) {
    while (tokens->at < tokens->end) {
        if (*tokens->at == '"') {
            return take_string(tokens);
        }
        switch (*tokens->at++) {
        case '{':
        case '[':
            return TOKEN_OPEN;
        case '}':
        case ']':
            return TOKEN_CLOSE;
        case ',':
            return TOKEN_COMMA;
        default:
            break;
        }
    }
    return TOKEN_END;
}

struct pointer pointer_to_place(struct jvalue whole, const char *place) {
    /* A pointer has room for no more steps than this. */
    enum { MAX_STEPS = POINTER_CAPACITY / 2 };
    struct {
        struct jvalue key; /* absent in an array */
        size_t index;
    } steps[MAX_STEPS] = {0};
    size_t depth = 0;
    struct tokens tokens = {.at = whole.start, .end = place};
    for (enum token token; (token = tokens_next(&tokens)) != TOKEN_END;) {
        depth += token == TOKEN_OPEN;
        depth -= token == TOKEN_CLOSE;
        size_t top = depth - 1;
        if (top < MAX_STEPS && token == TOKEN_COMMA) {
            steps[top].index++;
        } else if (top < MAX_STEPS && (token == TOKEN_OPEN || token == TOKEN_KEY)) {
            steps[top].key = token == TOKEN_KEY ? tokens.string : NO_JVALUE;
            steps[top].index = 0;
        }
    }
    struct pointer pointer = {0};
    for (size_t i = 0; i < depth && i < MAX_STEPS; i++) {
        if (jvalue_exists(steps[i].key)) {
            pointer_push_key(&pointer, JVALUE_PREFIX(steps[i].key));
        } else {
            pointer_push_index(&pointer, steps[i].index);
        }
    }
    return pointer;
}
