/* The catalog written out for people: as text for a terminal, or as the pages of docs/rules. */
#pragma once

#include <agui/validate.h>
#include <stdio.h>

struct page {
    FILE *out;
    bool markdown;
};

void page_print_index(struct page page);
void page_print_rule(struct page page, const agui_rule *rule);
