#include "core/decode/protobuf_tree.h"

static const int64_t MAX_SAFE_INTEGER = (INT64_C(1) << 53) - 1;
static const struct pb_field ROOT = {"", PB_MESSAGE, PB_OPTIONAL, PB_EVENT};

/* Valid until the next node is added. */
static struct pb_node *node_at(const struct pb_tree *tree, uint32_t index) {
    return (struct pb_node *)(void *)tree->nodes.data + index;
}

/* On failure the wire has failed, and the result is 0. */
static uint32_t add_node(struct pb_tree *tree, const struct pb_field *field) {
    struct buffer *nodes = &tree->nodes;
    struct pb_node node = {.field = field};
    if (!buffer_append(nodes, BYTES_OF(node))) {
        wire_fail(tree->wire, PROTOBUF_NO_ROOM, NULL);
        return 0;
    }
    return (uint32_t)(nodes->size / sizeof node - 1);
}

static uint32_t find_or_add_field(struct pb_tree *tree, uint32_t parent,
                                  const struct pb_field *field) {
    uint32_t siblings = node_at(tree, parent)->first_child;
    for (uint32_t child = siblings; child; child = node_at(tree, child)->next) {
        if (node_at(tree, child)->field == field) {
            return child;
        }
    }
    if (PB_MESSAGES[node_at(tree, parent)->field->message].is_oneof && siblings) {
        wire_fail(tree->wire, PROTOBUF_MALFORMED, "it sets two arms of a oneof");
    }
    uint32_t child = add_node(tree, field);
    node_at(tree, child)->next = siblings;
    node_at(tree, parent)->first_child = child;
    return child;
}

static uint32_t add_item(struct pb_tree *tree, uint32_t list_index, const struct pb_field *field) {
    uint32_t item = add_node(tree, field);
    struct pb_node *list = node_at(tree, list_index);
    if (list->first_child) {
        node_at(tree, list->last_item)->next = item;
    } else {
        list->first_child = item;
    }
    list->last_item = item;
    return item;
}

static void read_scalar(struct wire *wire, struct pb_node *node) {
    if (node->field->kind == PB_STRING) {
        node->text = wire_bytes(wire);
    } else if (node->field->kind == PB_DOUBLE) {
        node->real_source = wire->rest.data;
        node->real = wire_double(wire);
    } else if (node->field->kind == PB_ENUM) {
        node->integer = (int32_t)wire_varint(wire);
    } else {
        node->integer = (int64_t)wire_varint(wire);
    }
    if (node->field->kind == PB_INT64 &&
        (node->integer > MAX_SAFE_INTEGER || node->integer < -MAX_SAFE_INTEGER)) {
        wire_fail(wire, PROTOBUF_MALFORMED, "an integer is beyond JavaScript's safe range");
    }
}

static void read_message(struct pb_tree *tree, uint32_t index, size_t size, unsigned depth);

static void read_field(struct pb_tree *tree, uint32_t parent, const struct pb_field *field,
                       unsigned depth) {
    uint32_t index = find_or_add_field(tree, parent, field);
    if (index && field->label == PB_REPEATED) {
        index = add_item(tree, index, field);
    }
    if (!index) {
        return;
    }
    if (field->kind != PB_MESSAGE) {
        read_scalar(tree->wire, node_at(tree, index));
        return;
    }
    node_at(tree, index)->first_child = 0;
    read_message(tree, index, wire_length(tree->wire), depth + 1);
}

/* Like the official reader, this one holds a field to the frame's end and not to its message's.
 * After a fault inside an unchecked message it therefore goes on out of step, as that one does. */
static void read_message(struct pb_tree *tree, uint32_t index, size_t size, unsigned depth) {
    struct wire *wire = tree->wire;
    const struct pb_message *message = &PB_MESSAGES[node_at(tree, index)->field->message];
    int64_t size_after = (int64_t)wire->rest.size - (int64_t)size;
    if (depth > PROTOBUF_MAX_DEPTH) {
        wire_fail(wire, PROTOBUF_TOO_DEEP, NULL);
    }
    while (wire->status == PROTOBUF_OK && (int64_t)wire->rest.size > size_after) {
        struct wire_tag tag = wire_any_tag(wire);
        const struct pb_field *field = wire_field(message, tag);
        if (field) {
            read_field(tree, index, field, depth);
        } else if (tag.type == WIRE_GROUP_END || (tag.number == 0 && tag.type == WIRE_VARINT)) {
            break;
        } else {
            wire_skip(wire, (struct wire_tag){.type = tag.type});
        }
    }
}

const struct pb_node *pb_tree_read(struct pb_tree *tree, struct wire *frame) {
    tree->nodes.limit = PROTOBUF_MAX_FIELDS * sizeof(struct pb_node);
    tree->wire = frame;
    add_node(tree, &ROOT);
    if (frame->status == PROTOBUF_OK) {
        read_message(tree, 0, frame->rest.size, 0);
    }
    return frame->status == PROTOBUF_OK ? node_at(tree, 0) : NULL;
}

const struct pb_node *pb_first(const struct pb_tree *tree, const struct pb_node *parent) {
    return parent && parent->first_child ? node_at(tree, parent->first_child) : NULL;
}

const struct pb_node *pb_next(const struct pb_tree *tree, const struct pb_node *node) {
    return node->next ? node_at(tree, node->next) : NULL;
}

const struct pb_node *pb_find(const struct pb_tree *tree, const struct pb_node *message,
                              const char *name) {
    const struct pb_node *child = pb_first(tree, message);
    while (child && strcmp(child->field->name, name) != 0) {
        child = pb_next(tree, child);
    }
    return child;
}
