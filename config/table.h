/* The program's rows in the table of settings. */
#pragma once

#include "config/settings.h"
#include "core/settings/table.h"

/* Those of a host's name, and of a route's. */
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_."

extern const struct setting_table PROGRAM_SETTINGS;
