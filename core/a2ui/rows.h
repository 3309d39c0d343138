/* The rows of one surface. */
#pragma once

#include "core/a2ui/list.h"
#include "core/a2ui/row.h"

/* `*work_left` is in bytes of components and rows. Returns false, after a row that says so, if that
 * ran out or the outline was too long or too deep. */
bool rows_visit(struct message_list *list, struct surface *surface, int64_t *work_left,
                row_visitor *visitor, void *context);
