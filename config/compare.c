#include "config/compare.h"

#include "config/table.h"
#include "core/base/slice.h"

static bool texts_differ(const char *a, const char *b) {
    return a && b ? strcmp(a, b) != 0 : a != b;
}

static bool lists_differ(const struct text_list *a, const struct text_list *b) {
    bool differ = a->count != b->count;
    for (size_t i = 0; !differ && i < a->count; i++) {
        differ = texts_differ(a->items[i], b->items[i]);
    }
    return differ;
}

static bool addresses_differ(const struct address *a, const struct address *b) {
    return a->port != b->port || texts_differ(a->host, b->host);
}

bool setting_differs(const struct settings *first, const struct settings *second, size_t row) {
    struct setting setting = setting_at(row);
    const void *a = setting_member(&setting, first);
    const void *b = setting_member(&setting, second);
    switch (setting.kind) {
    case KIND_SWITCH:
        return *(const bool *)a != *(const bool *)b;
    case KIND_NUMBER:
        return *(const size_t *)a != *(const size_t *)b;
    case KIND_SECONDS:
        return *(const agui_time *)a != *(const agui_time *)b;
    case KIND_ADDRESS:
        return addresses_differ(a, b);
    case KIND_LIST:
    case KIND_REPEATS:
        return lists_differ(a, b);
    case KIND_TEXT:
    case KIND_CHOICE:
        break;
    }
    return texts_differ(*(const char *const *)a, *(const char *const *)b);
}
