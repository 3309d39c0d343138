/* An ended record as a capture, for the sinks that keep one. */
#pragma once

#include "config/settings.h"
#include "proxy/record/record.h"

/* Gives transcripts the limits that switch them on. For a sink that starts. */
void records_keep_transcripts(struct records *records, const struct settings *settings);

/* Whether --record asks for this exchange. */
bool record_is_asked_for(const struct record *record, const struct settings *settings);

/* Has the transcriber keep what its capture needs after the sinks' `close`, which is when to call
 * this. Returns CAPTURE_WHOLE, or why there will be no capture. */
enum capture_result record_prepare_capture(struct record *record);

/* Follows that. `transcriber` is or was the record's. The limit of `out` may cut the response. */
enum capture_result record_write_capture(const struct record *record,
                                         const struct transcriber *transcriber, struct buffer *out);
