/* The rows of the feature matrix. */
#pragma once

enum feature {
    FEATURE_CHAT,
    FEATURE_BACKEND_TOOLS,
    FEATURE_HUMAN_IN_THE_LOOP,
    FEATURE_AGENTIC_UI,
    FEATURE_TOOL_BASED_UI,
    FEATURE_SHARED_STATE,
    FEATURE_PREDICTIVE_STATE,
    FEATURE_COUNT
};

#define FEATURE_BIT(feature) (1U << (feature))

enum feature_use { USE_NOT_EXERCISED, USE_NOT_INFERABLE, USE_EXERCISED, USE_COUNT };

const char *feature_use_name(enum feature_use use);

/* `exercised` holds a FEATURE_BIT() for each feature that was seen. */
enum feature_use feature_use_of(enum feature feature, unsigned exercised);
