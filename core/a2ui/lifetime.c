/* The end of the A2UI state: what a run leaves to be judged, and freeing it all. */
#include "core/a2ui/carriers.h"

#include <stdlib.h>

static void run_drop(struct a2ui *a2ui) {
    attempts_free(a2ui);
    table_fini(&a2ui->run.reported, NULL);
    a2ui_refund(a2ui, &a2ui->run.bytes, a2ui->run.bytes);
    list_free(a2ui->bare);
    a2ui->bare = NULL;
}

void a2ui_free(struct a2ui_rules *rules) {
    struct a2ui *a2ui = rules->state;
    if (a2ui) {
        run_drop(a2ui);
        activities_free(a2ui);
        table_fini(&a2ui->surfaces, NULL);
        list_free(a2ui->ended_bare);
        catalogs_free(a2ui);
        account_give(&rules->ctx->account, a2ui->used_bytes);
        free(a2ui);
        rules->state = NULL;
    }
}

void a2ui_on_end(struct a2ui_rules *rules, enum a2ui_end end) {
    struct a2ui *a2ui = rules->state;
    if (a2ui && a2ui_applies(rules->ctx)) {
        if (a2ui->bare) {
            judge_end_of_lists(a2ui->bare);
        }
        if (a2ui->bare && rules->keeps_bare_surfaces) {
            a2ui->ended_bare = a2ui->bare;
            a2ui->bare = NULL;
        }
        activities_end(a2ui, end == A2UI_FINISHED);
        attempts_release(a2ui, end == A2UI_ABANDONED);
        run_drop(a2ui);
        a2ui_begin_run(a2ui);
        a2ui->judged_from = rules->ctx->place.index;
    }
    a2ui_free_if_stopped(rules);
}
