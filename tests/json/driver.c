/* Reads NUL-terminated texts from standard input, and prints a line for each.
 * "scan": whether it is JSON. "patch": the text is {"document", "patch"}, and the line is the
 * patched document, or {"failed": INDEX}. */
#include "core/json/patch.h"
#include "core/json/scan.h"
#include "inspect.h"

#include <stdio.h>
#include <stdlib.h>

static void print_patched(struct jvalue task) {
    struct tree_budget budget = {.max_bytes = SIZE_MAX, .max_depth = 64};
    struct document document = {0};
    document_set(&document, &budget, jvalue_get(task, "document"));
    struct patch_result result = patch_apply(&document, jvalue_get(task, "patch"));
    if (result.cause) {
        printf("{\"failed\":%zu}\n", result.index);
    } else if (budget.used_bytes != recount_bytes(&document)) {
        puts("\"the budget has drifted\"");
    } else {
        struct buffer text = text_of_document(&document);
        printf("{\"document\":%.*s}\n", (int)text.size, text.data);
        buffer_fini(&text);
    }
    document_forget(&document);
}

int main(int argc, char **argv) {
    char *text = NULL;
    size_t capacity = 0;
    for (ssize_t size; argc == 2 && (size = getdelim(&text, &capacity, '\0', stdin)) > 0;) {
        struct scan_result scan = scan_json((struct slice){text, (size_t)size - 1}, SCAN_MAX_DEPTH);
        if (strcmp(argv[1], "patch") == 0) {
            print_patched(scan.value);
        } else {
            puts(scan.status == SCAN_OK ? "true" : "false");
        }
    }
    free(text);
    return argc == 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
