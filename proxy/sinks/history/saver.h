/* Saves batches in the store, and accounts for what it cannot. It belongs to the history's thread.
 */
#pragma once

#include "proxy/sinks/history/batch.h"

enum { TIDY_INTERVAL = 60 * SECOND };

struct saver {
    struct history *history; /* borrowed */
    struct row row;
    uint64_t rows_written;
    size_t waiting_rows; /* in KEY_WAITING_PART, roughly */
    agui_time next_tidy_at;
    bool has_more_to_trim; /* so another batch should follow at once */
};

struct saver saver_new(struct history *history);
void saver_fini(struct saver *saver);

/* It takes the lock of the store, and waits for the disk. False if the batch is lost. */
bool saver_save(struct saver *saver, const struct batch *batch);
