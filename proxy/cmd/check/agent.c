#include "proxy/cmd/check/agent.h"

#include "proxy/cmd/check/endpoint.h"
#include "proxy/cmd/check/scenarios.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/common/uuid.h"

#include <stdio.h>

bool agent_inspect(struct inspection *inspection, const char *url) {
    if (inspection->scenarios) {
        return scenarios_play(inspection, url);
    }
    char made_up[512];
    snprintf(made_up, sizeof made_up,
             "{\"threadId\":\"%s\",\"runId\":\"%s\",\"state\":{},\"messages\":[{\"id\":\"%s\","
             "\"role\":\"user\",\"content\":\"Hello! Please answer in one sentence.\"}],"
             "\"tools\":[],\"context\":[],\"forwardedProps\":{}}",
             uuid_random().text, uuid_random().text, uuid_random().text);
    struct slice given = buffer_slice(&inspection->request);
    struct call call = {.url = url, .body = given.size ? given : slice_of(made_up)};
    struct reply reply;
    if (!endpoint_call(inspection, &call, &reply) || reply.fault[0]) {
        return inspection_fail(inspection, "%s", reply.fault);
    }
    if (reply.outcome == AGUI_OUTCOME_RUN_ERROR) {
        progress_hide(&inspection->progress);
        command_warn("the run ended in RUN_ERROR, which breaks no rule");
    }
    return true;
}
