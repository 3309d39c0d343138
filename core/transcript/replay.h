/* Judges a capture again, with the times that it had. */
#pragma once

#include "core/transcript/capture.h"

/* Is shown each step before it is judged. False ends the replay there. */
typedef bool replay_watcher(void *user, const struct step *step);

/* Gives a new validator of AGUI_SOURCE_TRAFFIC every step. A response that is cut ends as
 * abandoned. The validator has finished, unless `watch` made the result false. */
bool capture_replay(const struct capture *capture, agui_validator *validator, replay_watcher *watch,
                    void *user);
