/* Estimated memory, counted for each owner and drawn from a budget that threads share. */
#pragma once

#include <agui/validate.h>

#include <stdatomic.h>

/* What the allocator adds to a block. */
enum { BLOCK_OVERHEAD_BYTES = 16 };

/* The more an owner holds, the more of the budget it must leave free: one part if it holds over
 * ACCOUNT_SMALL_BYTES, and another for each doubling. So neighbours of any size leave room for
 * smaller ones. */
enum { ACCOUNT_SMALL_BYTES = 16 * 1024, BUDGET_PARTS = 32, MOST_RESERVED_PARTS = 6 };

struct agui_budget {
    size_t max_bytes;
    atomic_size_t used_bytes;
    atomic_size_t peak_bytes; /* about the most that was used; whoever reads it may lower it */
};

/* `owned_bytes` is what the owner would then have. False if nothing was taken. */
bool budget_take(agui_budget *budget, size_t bytes, size_t owned_bytes);
/* For memory that is held whatever the budget says. Others are refused until it is given back. */
void budget_overdraw(agui_budget *budget, size_t bytes);
void budget_give(agui_budget *budget, size_t bytes);

/* Belongs to one thread at a time. Zeroed, it only counts. */
struct account {
    agui_budget *budget; /* borrowed, or NULL */
    size_t used_bytes;
    size_t drawn_bytes; /* a little ahead of use, so that threads seldom meet at the budget */
    bool was_refused;
};

/* With a NULL account, these do nothing and succeed. */
bool account_take(struct account *account, size_t bytes);
void account_give(struct account *account, size_t bytes);
/* Takes or gives what makes `*charged` equal to `bytes`. */
bool account_adjust(struct account *account, size_t *charged, size_t bytes);

/* Gives everything back. */
void account_close(struct account *account);
