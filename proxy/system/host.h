/* This process's files and terminal, for the parts of the library that ask a host. */
#pragma once

#include <agui/validate.h>

/* Threads may share it: the cause of a failure is their own errno. It prints through stdio. */
extern const agui_host SYSTEM_HOST;
