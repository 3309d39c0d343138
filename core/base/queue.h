/* Linked lists whose links lie inside their items, so that they allocate and own nothing. The
 * macros are those of queue(3), which musl and wasi-libc lack. Never include <sys/queue.h> too.
 *
 * `link` names the member that an ENTRY macro declared. A zeroed head is an empty list. */
#pragma once

#include <stddef.h>

/* SLIST: a stack. */

#define SLIST_HEAD(name, type)                                                                     \
    struct name {                                                                                  \
        struct type *first;                                                                        \
    }
#define SLIST_ENTRY(type)                                                                          \
    struct {                                                                                       \
        struct type *next;                                                                         \
    }
#define SLIST_INIT(head) ((head)->first = NULL)
#define SLIST_FIRST(head) ((head)->first)
#define SLIST_NEXT(item, link) ((item)->link.next)
#define SLIST_REMOVE_HEAD(head, link) ((head)->first = (head)->first->link.next)

#define SLIST_INSERT_HEAD(head, item, link)                                                        \
    do {                                                                                           \
        (item)->link.next = (head)->first;                                                         \
        (head)->first = (item);                                                                    \
    } while (0)

/* LIST: a stack that any item can leave without knowing its head. */

#define LIST_HEAD SLIST_HEAD
#define LIST_ENTRY(type)                                                                           \
    struct {                                                                                       \
        struct type *next;                                                                         \
        struct type **place; /* the pointer that leads to this item */                             \
    }
#define LIST_INIT SLIST_INIT
#define LIST_FIRST SLIST_FIRST
#define LIST_NEXT SLIST_NEXT
#define LIST_EMPTY(head) ((head)->first == NULL)
#define LIST_FOREACH(each, head, link)                                                             \
    for ((each) = (head)->first; (each); (each) = (each)->link.next)

#define LIST_INSERT_HEAD(head, item, link)                                                         \
    do {                                                                                           \
        if ((head)->first) {                                                                       \
            (head)->first->link.place = &(item)->link.next;                                        \
        }                                                                                          \
        (item)->link.place = &(head)->first;                                                       \
        SLIST_INSERT_HEAD(head, item, link);                                                       \
    } while (0)

#define LIST_REMOVE(item, link)                                                                    \
    do {                                                                                           \
        if ((item)->link.next) {                                                                   \
            (item)->link.next->link.place = (item)->link.place;                                    \
        }                                                                                          \
        *(item)->link.place = (item)->link.next;                                                   \
    } while (0)

/* STAILQ: first in, first out. */

#define STAILQ_HEAD(name, type)                                                                    \
    struct name {                                                                                  \
        struct type *first;                                                                        \
        struct type *last;                                                                         \
    }
#define STAILQ_ENTRY SLIST_ENTRY
#define STAILQ_INIT(head) ((head)->first = (head)->last = NULL)
#define STAILQ_FIRST SLIST_FIRST
#define STAILQ_NEXT SLIST_NEXT
#define STAILQ_EMPTY LIST_EMPTY
#define STAILQ_FOREACH LIST_FOREACH

/* The pointer that leads on from `item`, or from the head if `item` is NULL. */
#define QUEUE_FORWARD(head, item, link) (*((item) ? &(item)->link.next : &(head)->first))

#define STAILQ_INSERT_TAIL(head, item, link)                                                       \
    do {                                                                                           \
        (item)->link.next = NULL;                                                                  \
        QUEUE_FORWARD(head, (head)->last, link) = (item);                                          \
        (head)->last = (item);                                                                     \
    } while (0)

#define STAILQ_REMOVE_HEAD(head, link)                                                             \
    do {                                                                                           \
        if (!SLIST_REMOVE_HEAD(head, link)) {                                                      \
            (head)->last = NULL;                                                                   \
        }                                                                                          \
    } while (0)

/* TAILQ: linked both ways. queue(3) needs the head's `name` to go back; these macros do not. */

#define TAILQ_HEAD STAILQ_HEAD
#define TAILQ_ENTRY(type)                                                                          \
    struct {                                                                                       \
        struct type *next;                                                                         \
        struct type *previous;                                                                     \
    }
#define TAILQ_INIT STAILQ_INIT
#define TAILQ_FIRST SLIST_FIRST
#define TAILQ_NEXT SLIST_NEXT
#define TAILQ_EMPTY LIST_EMPTY
#define TAILQ_FOREACH LIST_FOREACH
#define TAILQ_LAST(head, name) ((head)->last)
#define TAILQ_PREV(item, name, link) ((item)->link.previous)
#define TAILQ_FOREACH_REVERSE(each, head, name, link)                                              \
    for ((each) = (head)->last; (each); (each) = (each)->link.previous)

/* The pointer that leads back from `item`, or from the end if `item` is NULL. */
#define QUEUE_BACKWARD(head, item, link) (*((item) ? &(item)->link.previous : &(head)->last))

/* Makes two items neighbours. NULL stands for an end of the list. */
#define QUEUE_JOIN(head, left, right, link)                                                        \
    do {                                                                                           \
        __typeof__((head)->first) queue_left = (left);                                             \
        __typeof__((head)->first) queue_right = (right);                                           \
        QUEUE_FORWARD(head, queue_left, link) = queue_right;                                       \
        QUEUE_BACKWARD(head, queue_right, link) = queue_left;                                      \
    } while (0)

#define TAILQ_INSERT_AFTER(head, earlier, item, link)                                              \
    do {                                                                                           \
        __typeof__((head)->first) queue_earlier = (earlier);                                       \
        QUEUE_JOIN(head, item, QUEUE_FORWARD(head, queue_earlier, link), link);                    \
        QUEUE_JOIN(head, queue_earlier, item, link);                                               \
    } while (0)

#define TAILQ_INSERT_HEAD(head, item, link) TAILQ_INSERT_AFTER(head, NULL, item, link)

#define TAILQ_INSERT_TAIL(head, item, link)                                                        \
    do {                                                                                           \
        (item)->link.previous = (head)->last;                                                      \
        STAILQ_INSERT_TAIL(head, item, link);                                                      \
    } while (0)

#define TAILQ_REMOVE(head, item, link)                                                             \
    QUEUE_JOIN(head, (item)->link.previous, (item)->link.next, link)

/* Moves all of `source` to the end of `head`. */
#define TAILQ_CONCAT(head, source, link)                                                           \
    do {                                                                                           \
        if ((source)->first) {                                                                     \
            QUEUE_JOIN(head, (head)->last, (source)->first, link);                                 \
            (head)->last = (source)->last;                                                         \
            TAILQ_INIT(source);                                                                    \
        }                                                                                          \
    } while (0)
