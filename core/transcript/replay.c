#include "core/transcript/replay.h"

bool capture_replay(const struct capture *capture, agui_validator *validator, replay_watcher *watch,
                    void *user) {
    struct step_walk walk = {.next = capture->transcript.first};
    while (step_walk_next(&walk)) {
        if (!watch(user, &walk.step)) {
            return false;
        }
        step_judge(&walk.step, validator);
    }
    if (capture->response_is_cut) {
        agui_validator_finish(validator, AGUI_ENDING_ABANDONED, walk.step.time);
    }
    return true;
}
