#include "core/symptoms/stall.h"

void stall_on_time(struct stall_watch *watch) {
    (void)watch;
}

void stall_on_ending(struct stall_watch *watch, agui_ending ending) {
    (void)watch, (void)ending;
}
