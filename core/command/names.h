/* A list of paths, or of the names in a folder. Start from {0}. It owns them until names_fini(). */
#pragma once

#include <agui/validate.h>

struct agui_names {
    char **items;
    size_t count;
    size_t capacity;
};

void names_fini(agui_names *names);
