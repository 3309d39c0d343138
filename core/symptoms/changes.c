#include "core/symptoms/changes.h"

#include "core/symptoms/sites.h"
#include "core/symptoms/whereabouts.h"

/* One thing that the user sees: the text of a message, a call or a result. */
struct piece {
    const char *noun; /* NULL if there is none */
    const struct chat_id *id;
    int64_t shown_at;
    const struct chat_id *was_in; /* the ids of its message, before and after */
    const struct chat_id *now_in;
    bool is_call;
    fingerprint tool; /* of a call or a result */
};

struct changes {
    struct chat *chat;
    struct whereabouts where;
    struct piece lost_output;
    struct piece lost_question;
    struct piece lost_attachment;
    struct piece lowest; /* of this turn's pieces so far, the one that now stands last */
    uint64_t lowest_place;
    struct piece moved;
    struct piece passed; /* what `moved` now stands below */
    struct piece renamed;
    const struct chat_id *new_name;
    size_t renamed_count;
    const struct chat_message *recast; /* as it was, before it got another role under its id */
};

static void keep_first(struct piece *kept, struct piece piece) {
    *kept = kept->noun ? *kept : piece;
}

/* A message shows its text above its calls. */
static void note_place(struct changes *changes, struct piece piece,
                       const struct chat_message *now_in) {
    uint64_t place = 2 * (uint64_t)now_in->rank + piece.is_call;
    piece.now_in = now_in->id;
    if (place >= changes->lowest_place) {
        changes->lowest = piece;
        changes->lowest_place = place;
    } else if (!changes->moved.noun) {
        changes->moved = changes->lowest;
        changes->passed = piece;
    }
}

static bool is_question(const struct changes *changes, const struct chat_message *message) {
    /* A replay has no word of a question that was taken back by regenerating an earlier answer. */
    return message->id == changes->where.merge->question &&
           (!message->arrival.run || came_in_this_run(changes->chat, message->arrival));
}

static void compare_text(struct changes *changes, const struct former *old) {
    const struct chat_message *was = old->message;
    bool is_in_turn = chat_is_in_this_turn(changes->chat, was);
    bool is_output =
        is_in_turn && was->role == ROLE_ASSISTANT && came_in_this_run(changes->chat, was->arrival);
    bool is_asked = was->role == ROLE_USER && is_question(changes, was);
    struct piece piece = {was->role == ROLE_USER        ? "the user's message"
                          : was->role == ROLE_REASONING ? "reasoning"
                                                        : "the text of message",
                          was->id, event_of(was->arrival), .was_in = was->id};
    struct new_place now = find_text(&changes->where, old, is_output || is_asked);
    if (!now.message) {
        if (is_output || is_asked) {
            keep_first(is_output ? &changes->lost_output : &changes->lost_question, piece);
        }
        return;
    }
    if (now.message->attachments < was->attachments) {
        keep_first(&changes->lost_attachment, piece);
    }
    if (now.is_renamed && !changes->renamed_count++) {
        changes->renamed = piece;
        changes->new_name = now.message->id;
    }
    if (is_in_turn && now.is_certain) {
        note_place(changes, piece, now.message);
    }
}

static void compare_call(struct changes *changes, const struct chat_call *was) {
    struct piece piece = {"tool call",
                          was->id,
                          event_of(was->id->call_arrival),
                          .was_in = was->holder->id,
                          .is_call = true,
                          .tool = was->tool};
    const struct chat_call *now = find_call(&changes->where, was);
    if (!now && came_in_this_run(changes->chat, was->id->call_arrival)) {
        keep_first(&changes->lost_output, piece);
    }
    /* The client makes up the id of a parent that the call did not name. */
    const struct chat_message *parent = was->holder;
    if (now && parent->id != STAILQ_FIRST(&parent->calls)->id && !parent->id->listed &&
        now->holder->id->listed->is_new && !parent->text.letters && !changes->renamed_count++) {
        changes->renamed =
            (struct piece){"message", parent->id, .shown_at = event_of(parent->arrival)};
        changes->new_name = now->holder->id;
    }
    /* A call with another id and other arguments may be any of several to its tool. */
    if (now && !now->id->has_several_calls &&
        (now->id == was->id || digest_equal(now->arguments, was->arguments))) {
        note_place(changes, piece, now->holder);
    }
}

static void compare(struct changes *changes, const struct former *old) {
    const struct chat_message *was = old->message;
    const struct listed *now = was->id->listed;
    /* Other changes of role come from shared ids, such as a result's with its call's parent. */
    if (now && now->message->role != was->role && (was->text.letters || was->answers) &&
        (now->message->role == ROLE_USER || was->role == ROLE_USER) && !changes->recast) {
        changes->recast = was;
    }
    bool has_words =
        was->role == ROLE_USER || was->role == ROLE_ASSISTANT || was->role == ROLE_REASONING;
    if (has_words && (was->text.letters || was->attachments)) {
        compare_text(changes, old);
    }
    if (!chat_is_in_this_turn(changes->chat, was)) {
        return;
    }
    for (const struct chat_call *call = STAILQ_FIRST(&was->calls); call;
         call = STAILQ_NEXT(call, link)) {
        compare_call(changes, call);
    }
    const struct chat_id *call = was->answers;
    if (call && call->call && !call->result &&
        came_in_this_run(changes->chat, call->result_arrival)) {
        keep_first(&changes->lost_output,
                   (struct piece){"the result of tool call", call,
                                  .shown_at = call->result_arrival.at, .tool = tool_of(call)});
    }
}

static void report_loss(struct context *ctx, enum check check, struct piece piece, const char *what,
                        const char *advice) {
    if (first_time_for(ctx, piece.tool, check)) {
        report(ctx, check, about(piece.tool, in_chat(piece.shown_at, here("/messages"))),
               "%s%s %s disappears from the chat, as the snapshot lacks it; %s", what, piece.noun,
               show(piece.id->entry.key).text, advice);
    }
}

static void report_move(struct context *ctx, struct piece moved, struct piece passed) {
    bool has_moved = moved.now_in != moved.was_in;
    if (first_time_for(ctx, moved.tool, CHECK_SNAPSHOT_MOVES)) {
        report(ctx, CHECK_SNAPSHOT_MOVES,
               about(moved.tool, in_chat(moved.shown_at, here("/messages"))),
               "the user sees %s %s jump below %s %s, as the snapshot has %s in message %s; store "
               "each message under the id that the client has%s",
               moved.noun, show(moved.id->entry.key).text, passed.noun,
               show(passed.id->entry.key).text, has_moved ? "the former" : "the latter",
               show((has_moved ? moved : passed).now_in->entry.key).text,
               moved.is_call ? ", and name each call's parentMessageId" : "");
    }
}

static void report_renaming(struct context *ctx, const struct changes *changes) {
    if (first_time(ctx, CHECK_SNAPSHOT_RENAMES)) {
        report(
            ctx, CHECK_SNAPSHOT_RENAMES, in_chat(changes->renamed.shown_at, here("/messages")),
            "%s %s%s is torn down and drawn again, as the snapshot restates it as %s; store each "
            "message under the id that the client has",
            changes->renamed.noun, show(changes->renamed.id->entry.key).text,
            changes->renamed_count > 1 ? ", among others," : "",
            show(changes->new_name->entry.key).text);
    }
}

static void report_new_role(struct context *ctx, const struct chat_message *was) {
    if (first_time(ctx, CHECK_SNAPSHOT_CHANGES_ROLE)) {
        report(ctx, CHECK_SNAPSHOT_CHANGES_ROLE, in_chat(event_of(was->arrival), here("/messages")),
               "the user sees message %s change sides, as the snapshot turns its role from %s to "
               "%s; keep the role when converting messages for the model and back",
               show(was->id->entry.key).text, role_names[was->role],
               role_names[was->id->listed->message->role]);
    }
}

static bool report_worst(struct context *ctx, const struct changes *changes) {
    if (changes->recast) {
        report_new_role(ctx, changes->recast);
    } else if (changes->lost_question.noun) {
        report_loss(ctx, CHECK_SNAPSHOT_LOSES_QUESTION, changes->lost_question, "",
                    "put the request's messages in every snapshot");
    } else if (changes->lost_output.noun) {
        report_loss(ctx, CHECK_SNAPSHOT_LOSES_OUTPUT, changes->lost_output, "",
                    "store all that is streamed, and only then send a snapshot");
    } else if (changes->lost_attachment.noun) {
        report_loss(ctx, CHECK_SNAPSHOT_LOSES_ATTACHMENT, changes->lost_attachment,
                    "an attachment of ", "keep every part of a message's content");
    } else if (changes->moved.noun) {
        report_move(ctx, changes->moved, changes->passed);
    } else if (changes->renamed.noun) {
        report_renaming(ctx, changes);
    } else {
        return false;
    }
    return true;
}

bool judge_changes(struct chat *chat, const struct merge *merge) {
    struct changes changes = {.chat = chat};
    bool is_ready = whereabouts_init(&changes.where, chat, merge);
    for (size_t i = 0; is_ready && i < merge->before_count; i++) {
        compare(&changes, &merge->before[i]);
    }
    whereabouts_fini(&changes.where);
    return report_worst(chat->ctx, &changes);
}
