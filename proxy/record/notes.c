#include "proxy/record/notes.h"

#include <stdlib.h>

bool record_charge(struct record *record, size_t bytes, enum priority priority) {
    struct records *records = record->records;
    size_t room = records->max_detail_bytes;
    if (records->detail_bytes + bytes > (priority == PRIORITY_FAULT ? room : room / 4 * 3)) {
        return false;
    }
    records->detail_bytes += bytes;
    record->detail_bytes += (uint32_t)bytes;
    return true;
}

bool record_add_note(struct record *record, const struct note *head, const char *text,
                     enum priority priority) {
    size_t bytes = sizeof *head + head->size;
    struct note *note = malloc(bytes);
    if (!note) {
        return false;
    }
    *note = *head;
    note->older = record->state.notes;
    memcpy(note->text, text, head->size);
    pthread_mutex_lock(&record->records->lock);
    bool fits = record_charge(record, bytes, priority);
    if (fits) {
        record->state.notes = note;
    }
    pthread_mutex_unlock(&record->records->lock);
    free(fits ? NULL : note);
    return fits;
}
