/* The `rules` command: lists the catalog, or explains one rule. */
#pragma once

int rules_main(int argc, char **argv);
