/* --capture: a thread that writes recordings to files, and then logs their exchanges. */
#pragma once

#include "proxy/sinks/captures/recording.h"
#include "proxy/sinks/history/live.h"
#include "proxy/sinks/log/log.h"

struct captures;

/* Returns why --capture cannot be used, or NULL. */
const char *captures_prepare(const struct settings *settings);

/* Borrows its arguments, of which `live` may be NULL. NULL on failure. */
struct captures *captures_start(const struct settings *settings, struct log *log,
                                struct metrics *metrics, struct live *live);
/* Writes all that is waiting, and frees all. No recording may be left. Accepts NULL. */
void captures_stop(struct captures *captures);

/* These are for any thread, and never wait for the disk. */

struct recording_budget *captures_budget(struct captures *captures);

/* Saves an exchange and then logs it, or logs it with the reason why it was not saved. Takes the
 * finished `recording`, which is NULL if there was no memory for one, and copies the rest.
 * `settings` is JSON for what the exchange was judged by, and `live_id` is from live_close(). */
void captures_add(struct captures *captures, struct recording *recording, const char *settings,
                  const struct log_subject *subject, const struct log_exchange *line,
                  uint64_t live_id);
