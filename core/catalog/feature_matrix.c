#include "core/catalog/feature_matrix.h"

#include <agui/validate.h>

static const struct {
    const char *name;
    bool depends_on_frontend;
} features[FEATURE_COUNT] = {
    [FEATURE_CHAT] = {"agentic-chat", false},
    [FEATURE_BACKEND_TOOLS] = {"backend-tool-rendering", false},
    [FEATURE_HUMAN_IN_THE_LOOP] = {"human-in-the-loop", false},
    [FEATURE_AGENTIC_UI] = {"agentic-generative-ui", true},
    [FEATURE_TOOL_BASED_UI] = {"tool-based-generative-ui", true},
    [FEATURE_SHARED_STATE] = {"shared-state", false},
    [FEATURE_PREDICTIVE_STATE] = {"predictive-state-updates", false},
};

size_t agui_feature_count(void) {
    return FEATURE_COUNT;
}

const char *agui_feature_name(size_t feature) {
    return feature < FEATURE_COUNT ? features[feature].name : NULL;
}

const char *feature_use_name(enum feature_use use) {
    static const char *const names[USE_COUNT] = {
        [USE_NOT_EXERCISED] = "not-exercised",
        [USE_NOT_INFERABLE] = "not-inferable",
        [USE_EXERCISED] = "exercised",
    };
    return names[use];
}

enum feature_use feature_use_of(enum feature feature, unsigned exercised) {
    if (features[feature].depends_on_frontend) {
        return USE_NOT_INFERABLE;
    }
    return exercised & FEATURE_BIT(feature) ? USE_EXERCISED : USE_NOT_EXERCISED;
}
