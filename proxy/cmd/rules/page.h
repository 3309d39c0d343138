/* The catalog printed for people: as text for a terminal, or as the pages of docs/rules. */
#pragma once

#include <agui/validate.h>

void page_print_index(bool markdown);
void page_print_rule(bool markdown, const agui_rule *rule);
