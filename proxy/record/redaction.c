#include "proxy/record/redaction.h"

#include "config/overrides.h"
#include "core/redact/redact.h"

bool redact_capture_text(struct slice text, struct buffer *out, char error[SETTINGS_ERROR_BYTES]) {
    struct capture capture;
    agui_config *config =
        capture_read(&capture, text, error)
            ? overrides_new_recorded(capture.settings.data, capture.settings.size, NULL, error)
            : NULL;
    bool is_done = config && capture_redact(&capture, config, out);
    if (config && !is_done) {
        stpcpy(error, "there is not enough memory to redact this capture");
    }
    agui_config_free(config);
    transcript_clear(&capture.transcript);
    return is_done;
}
