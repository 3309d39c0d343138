/* In agui_time. */
#pragma once

enum { MILLISECOND = 1000, SECOND = 1000 * MILLISECOND };
