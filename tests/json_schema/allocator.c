#include "allocator.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <jansson.h>
#include <pcre2.h>
#include <stdbool.h>

long allocations_left = -1;
long live_blocks;

static pcre2_general_context *counted;

/* Declares the function that the link wraps, and begins its wrapper. */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

static bool allocation_fails(void) {
    return allocations_left >= 0 && allocations_left-- == 0;
}

static void *count(void *block) {
    live_blocks += block != NULL;
    return block;
}

WRAP(void *, malloc, size_t size) {
    return allocation_fails() ? NULL : count(__real_malloc(size));
}

WRAP(void *, calloc, size_t items, size_t size) {
    return allocation_fails() ? NULL : count(__real_calloc(items, size));
}

WRAP(void *, realloc, void *old, size_t size) {
    if (!old) {
        return __wrap_malloc(size);
    }
    return allocation_fails() ? NULL : __real_realloc(old, size);
}

WRAP(void, free, void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}

/* jansson does not survive every failed allocation, so its reading of a number fails as a whole. */
WRAP(json_t *, json_loadb, const char *text, size_t size, size_t flags, json_error_t *error) {
    return allocation_fails() ? NULL : __real_json_loadb(text, size, flags, error);
}

WRAP(pcre2_compile_context *, pcre2_compile_context_create_8, pcre2_general_context *given) {
    return __real_pcre2_compile_context_create_8(given ? given : counted);
}

WRAP(pcre2_match_context *, pcre2_match_context_create_8, pcre2_general_context *given) {
    return __real_pcre2_match_context_create_8(given ? given : counted);
}

WRAP(pcre2_match_data *, pcre2_match_data_create_8, uint32_t pairs, pcre2_general_context *given) {
    return __real_pcre2_match_data_create_8(pairs, given ? given : counted);
}

static void *allocate_for_pcre2(size_t size, void *unused) {
    (void)unused;
    return __wrap_malloc(size);
}

static void free_for_pcre2(void *block, void *unused) {
    (void)unused;
    __wrap_free(block);
}

void allocator_start(void) {
    counted = pcre2_general_context_create(allocate_for_pcre2, free_for_pcre2, NULL);
}

void allocator_stop(void) {
    pcre2_general_context_free(counted);
}
