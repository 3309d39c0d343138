/* Prints lib/catalog.json. To render it in the module would slow every import of the package. */
#include <agui/validate.h>

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    char *json = agui_catalog_render();
    bool is_written = json && fputs(json, stdout) >= 0 && fflush(stdout) == 0;
    agui_string_free(json);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
