/* The text of some events, for --live-payloads: the first of each band, and those at and around a
 * finding. For the thread that has the record, from its validator's callbacks. */
#pragma once

#include "proxy/record/record.h"

/* For every event, once it has its band and before it is counted. */
void payloads_on_event(struct record *record);
/* For every finding that the record has kept. */
void payloads_on_finding(struct record *record, const agui_finding *finding);
/* Gives back what only a further finding could need. Call it before record_end(). */
void payloads_on_end(struct record *record);
