#include "proxy/record/redaction.h"

#include "core/redact/redact.h"
#include "core/settings/overrides.h"
#include "proxy/system/host.h"

bool redact_as_recorded(const struct capture *capture, struct catalog_list catalogs,
                        struct buffer *out, char error[SETTINGS_ERROR_BYTES]) {
    agui_config *config =
        overrides_new_recorded(&SYSTEM_HOST, capture->settings, NULL, catalogs, error);
    bool is_done = config && capture_redact(capture, config, out);
    if (config && !is_done) {
        stpcpy(error, "there is not enough memory to redact this capture");
    }
    agui_config_free(config);
    return is_done;
}
