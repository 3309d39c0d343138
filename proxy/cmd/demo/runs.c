#include "proxy/cmd/demo/runs.h"

#include "core/base/slice.h"

/* clang-format off */
#define EVENTS(...) (const struct demo_event[]){__VA_ARGS__, {NULL, NULL}}

#define STARTED {"RUN_STARTED", ""}
#define FINISHED {"RUN_FINISHED", ""}
#define TEXT_START {"TEXT_MESSAGE_START", "'messageId':'answer','role':'assistant'"}
#define TEXT(delta) {"TEXT_MESSAGE_CONTENT", "'messageId':'answer','delta':'" delta "'"}
#define TEXT_END {"TEXT_MESSAGE_END", "'messageId':'answer'"}
#define ANSWER TEXT_START, TEXT("It is "), TEXT("18 degrees "), TEXT("in Lisbon."), TEXT_END
#define TRIP {"STATE_SNAPSHOT", "'snapshot':{'city':'Lisbon','stops':[]}"}
#define PATCH(operation) {"STATE_DELTA", "'delta':[{" operation "}]"}

/* Healthy runs stand between the broken ones, as they would in real traffic. */
const struct demo_run DEMO_RUNS[] = {
    {"/chat", "a healthy chat answer", DEMO_STREAMED,
     EVENTS(STARTED, ANSWER, FINISHED)},

    {"/content-after-end", "a late token arrives after its message has ended", DEMO_STREAMED,
     EVENTS(STARTED, TEXT_START, TEXT("It is "), TEXT_END, TEXT("sunny."), FINISHED)},

    {"/no-terminal-event", "the agent returns without RUN_FINISHED", DEMO_STREAMED,
     EVENTS(STARTED, ANSWER)},

    {"/tool", "a healthy tool call and its result", DEMO_STREAMED,
     EVENTS(STARTED,
            {"TOOL_CALL_START", "'toolCallId':'call-1','toolCallName':'get_weather'"},
            {"TOOL_CALL_ARGS", "'toolCallId':'call-1','delta':'{\\'city\\':'"},
            {"TOOL_CALL_ARGS", "'toolCallId':'call-1','delta':'\\'Lisbon\\'}'"},
            {"TOOL_CALL_END", "'toolCallId':'call-1'"},
            {"TOOL_CALL_RESULT", "'toolCallId':'call-1','messageId':'result-1','content':'18'"},
            ANSWER, FINISHED)},

    {"/text-twice", "a legal stream shows the user the answer twice", DEMO_STREAMED,
     EVENTS(STARTED, TEXT_START, TEXT("It is 18 degrees "), TEXT("in Lisbon."),
            TEXT("It is 18 degrees in Lisbon."), TEXT_END, FINISHED)},

    {"/bad-patch", "a state patch names a path that the state does not have", DEMO_STREAMED,
     EVENTS(STARTED, TRIP, PATCH("'op':'replace','path':'/hotel/name','value':'Avenida'"),
            FINISHED)},

    {"/event-after-finish", "state is saved after the run has finished", DEMO_STREAMED,
     EVENTS(STARTED, ANSWER, FINISHED, TRIP)},

    {"/state", "a healthy snapshot and its patches", DEMO_STREAMED,
     EVENTS(STARTED, TRIP,
            PATCH("'op':'add','path':'/stops/-','value':'Alfama'"),
            PATCH("'op':'replace','path':'/city','value':'Porto'"),
            FINISHED)},

    {"/answer-vanishes", "a legal snapshot takes the answer off the screen", DEMO_STREAMED,
     EVENTS(STARTED, ANSWER,
            {"MESSAGES_SNAPSHOT",
             "'messages':[{'id':'question','role':'user','content':'Weather?'}]"},
            FINISHED)},

    {"/crlf", "an SSE library ends its lines with CRLF", DEMO_CRLF,
     EVENTS(STARTED, ANSWER, FINISHED)},

    {"/dropped-connection", "the agent crashes in mid-sentence", DEMO_DROPPED,
     EVENTS(STARTED, TEXT_START, TEXT("It is "), TEXT("18 deg"))},

    {"/buffered", "a middleware holds the stream back until it is complete", DEMO_BUFFERED,
     EVENTS(STARTED, ANSWER, FINISHED)},

    {"/a2ui-missing-child", "an A2UI surface names a child that is never sent", DEMO_STREAMED,
     EVENTS(STARTED,
            {"ACTIVITY_SNAPSHOT",
             "'messageId':'card','activityType':'a2ui-surface','content':{'a2ui_operations':["
             "{'version':'v0.9','createSurface':{'surfaceId':'weather','catalogId':"
             "'https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json'}},"
             "{'version':'v0.9','updateComponents':{'surfaceId':'weather','components':["
             "{'id':'root','component':'Column','children':['title','forecast']},"
             "{'id':'title','component':'Text','text':'Lisbon'}]}}]}"},
            FINISHED)},
};
/* clang-format on */

const size_t DEMO_RUN_COUNT = COUNT_OF(DEMO_RUNS);
