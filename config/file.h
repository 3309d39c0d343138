/* The config file: one JSON object, whose keys are the names of the flags. */
#pragma once

#include "config/settings.h"

/* Reads `config_file` into the command's rows that no stronger source has given. */
bool settings_read_file(struct settings *settings);
