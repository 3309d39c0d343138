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
