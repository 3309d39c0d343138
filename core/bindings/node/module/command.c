/* The host of the command. lib/command.cjs has its functions, and gives `user` no meaning. */
#include "linkage.h"

#include <agui/validate.h>

void IMPORT(js_explain)(void *user, char *text, size_t capacity);
bool IMPORT(js_random)(void *user, void *bytes, size_t size);
bool IMPORT(js_print)(void *user, agui_stream stream, const char *text, size_t size);
bool IMPORT(js_flush)(void *user);
bool IMPORT(js_describe)(void *user, const char *path, agui_file_info *info);
bool IMPORT(js_resolve)(void *user, const char *path, char *resolved, size_t capacity);
bool IMPORT(js_list)(void *user, const char *folder, agui_names *names);
int IMPORT(js_open)(void *user, const char *path);
int IMPORT(js_read)(void *user, int file, void *bytes, int capacity);
void IMPORT(js_close)(void *user, int file);
bool IMPORT(js_may_write)(void *user, const char *path);
bool IMPORT(js_write)(void *user, const char *path, const char *text, size_t size);
bool IMPORT(js_create)(void *user, const char *path, const char *text, size_t size,
                       uint32_t permissions);
bool IMPORT(js_rename)(void *user, const char *from, const char *to);
bool IMPORT(js_remove)(void *user, const char *path);

agui_command *EXPORT(new_command)(bool may_color) {
    static const agui_host host = {
        .explain = js_explain,
        .random = js_random,
        .print = js_print,
        .flush = js_flush,
        .describe = js_describe,
        .resolve = js_resolve,
        .list = js_list,
        .open = js_open,
        .read = js_read,
        .close = js_close,
        .may_write = js_may_write,
        .write = js_write,
        .create = js_create,
        .rename = js_rename,
        .remove = js_remove,
    };
    return agui_command_new(&host, may_color);
}

void EXPORT(set_file_info)(agui_file_info *info, agui_file_kind kind, uint64_t device,
                           uint64_t inode, uint64_t size, uint32_t permissions) {
    *info = (agui_file_info){device, inode, size, kind, permissions};
}

const void *EXPORT(command_body)(const agui_command *command) {
    return agui_command_body(command, &(size_t){0});
}

size_t EXPORT(command_body_size)(const agui_command *command) {
    size_t size = 0;
    agui_command_body(command, &size);
    return size;
}
