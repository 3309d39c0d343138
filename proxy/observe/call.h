/* A call to an observer, as data, so that it can wait for another thread. */
#pragma once

#include "proxy/observe/observer.h"

enum call_kind {
    CALL_REQUEST_BODY,
    CALL_REQUEST_END,
    CALL_RESPONSE_HEAD,
    CALL_FEED,
    CALL_CATCH_UP,
    CALL_GAP,
    CALL_FINISH,
    CALL_CLOSE, /* finishes too */
};

struct call {
    enum call_kind kind;
    int status;
    agui_time time;
    agui_time proxy_delay; /* since the call before */
    struct slice bytes;    /* borrowed: a piece of body, or the bytes of a head's fields */
    agui_ending ending;
    bool has_content_length;
    bool follows_gap;  /* calls before it were lost */
    bool had_response; /* with `follows_gap`: the agent sent a head, which may be among them */
};

/* For the thread that has the observer. After CALL_CLOSE there is none. */
void call_make(const struct call *call, struct observer *observer);
