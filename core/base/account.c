#include "core/base/account.h"

#include <stdlib.h>

enum { GRAIN_BYTES = 2048 };

agui_budget *agui_budget_new(size_t max_bytes) {
    agui_budget *budget = calloc(1, sizeof *budget);
    if (budget) {
        budget->max_bytes = max_bytes;
    }
    return budget;
}

void agui_budget_free(agui_budget *budget) {
    free(budget);
}

size_t agui_budget_used(const agui_budget *budget) {
    return budget->used_bytes;
}

static size_t reserved_parts(size_t owned_bytes) {
    size_t parts = 0;
    while (parts < MOST_RESERVED_PARTS && owned_bytes > (size_t)ACCOUNT_SMALL_BYTES << parts) {
        parts++;
    }
    return parts;
}

bool budget_take(agui_budget *budget, size_t bytes, size_t owned_bytes) {
    size_t ceiling =
        budget->max_bytes - budget->max_bytes / BUDGET_PARTS * reserved_parts(owned_bytes);
    size_t used = budget->used_bytes;
    do {
        if (used > ceiling || bytes > ceiling - used) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&budget->used_bytes, &used, used + bytes));
    if (used + bytes > budget->peak_bytes) {
        budget->peak_bytes = used + bytes;
    }
    return true;
}

void budget_overdraw(agui_budget *budget, size_t bytes) {
    budget->used_bytes += bytes;
}

void budget_give(agui_budget *budget, size_t bytes) {
    budget->used_bytes -= bytes;
}

bool account_take(struct account *account, size_t bytes) {
    if (!account) {
        return true;
    }
    size_t used = account->used_bytes + bytes;
    if (account->budget && used > account->drawn_bytes) {
        size_t drawn = used + GRAIN_BYTES;
        if (!budget_take(account->budget, drawn - account->drawn_bytes, drawn)) {
            account->was_refused = true;
            return false;
        }
        account->drawn_bytes = drawn;
    }
    account->used_bytes = used;
    return true;
}

void account_give(struct account *account, size_t bytes) {
    if (!account) {
        return;
    }
    account->used_bytes -= bytes;
    size_t kept = account->used_bytes + GRAIN_BYTES;
    if (account->drawn_bytes > kept + GRAIN_BYTES) {
        budget_give(account->budget, account->drawn_bytes - kept);
        account->drawn_bytes = kept;
    }
}

bool account_adjust(struct account *account, size_t *charged, size_t bytes) {
    if (bytes < *charged) {
        account_give(account, *charged - bytes);
    } else if (!account_take(account, bytes - *charged)) {
        return false;
    }
    *charged = bytes;
    return true;
}

void account_close(struct account *account) {
    if (account->budget) {
        budget_give(account->budget, account->drawn_bytes);
    }
    *account = (struct account){0};
}
