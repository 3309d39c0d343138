/* Keeps the store within its limits. For the inside of a transaction. */
#pragma once

#include "proxy/sinks/history/store.h"

/* Deletes what is too old or too much, but at most `allowance` exchanges, so that the transaction
 * stays short. False if there is more to delete. */
bool trim_store(struct store *store, int64_t allowance);

/* Forgets kinds that no exchange has, and the totals of routes that have been idle for too long. */
void trim_leftovers(struct store *store);
