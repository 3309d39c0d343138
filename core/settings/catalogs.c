#include "core/settings/catalogs.h"

#include "core/base/hash.h"
#include "core/json/build.h"
#include "core/json/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool catalog_digest(struct slice json, char digest[CATALOG_DIGEST_BYTES]) {
    static const struct hash_key key = {0};
    char *packed = malloc(json.size + 1);
    if (!packed) {
        return false;
    }
    size_t size = 0;
    bool is_in_string = false;
    bool is_escaped = false;
    for (size_t i = 0; i < json.size; i++) {
        char c = json.data[i];
        packed[size] = c;
        size += is_in_string || !is_blank(c);
        is_in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    snprintf(digest, CATALOG_DIGEST_BYTES, "%016" PRIx64,
             hash_bytes(&key, 0, (struct slice){packed, size}));
    free(packed);
    return true;
}

const struct a2ui_catalog *catalogs_find(struct catalog_list list, struct slice id) {
    for (size_t i = 0; i < list.count; i++) {
        if (slice_equal(list.items[i].id, id)) {
            return &list.items[i];
        }
    }
    return NULL;
}

bool catalogs_supply(struct catalog_list list, agui_config *config) {
    for (size_t i = 0; i < list.count; i++) {
        struct slice text = list.items[i].text;
        if (!agui_config_add_a2ui_catalog(config, text.data, text.size, NULL, 0)) {
            return false;
        }
    }
    return true;
}

json_t *catalogs_describe(struct catalog_list list) {
    json_t *all = json_array();
    for (size_t i = 0; i < list.count; i++) {
        all = array_with(all, json_pack("{so ss}", "catalogId", bytes_to_json(list.items[i].id),
                                        "digest", list.items[i].digest));
    }
    return all;
}

static bool has_digest(struct catalog_list list, struct jvalue digest) {
    for (size_t i = 0; i < list.count; i++) {
        if (jvalue_is(digest, list.items[i].digest)) {
            return true;
        }
    }
    return false;
}

static void describe_lack(char lack[SETTINGS_ERROR_BYTES], struct catalog_list list,
                          struct jvalue first_id, size_t count) {
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct slice id = jvalue_text(first_id, &storage);
    char more[sizeof " and 18446744073709551615 more"] = "";
    if (count > 1) {
        snprintf(more, sizeof more, " and %zu more", count - 1);
    }
    snprintf(lack, SETTINGS_ERROR_BYTES,
             "this capture was judged with %sthe A2UI catalog %s%s, so findings may differ; "
             "give %s with --" CATALOG_SETTING,
             catalogs_find(list, id) ? "another version of " : "", show(id).text, more,
             count > 1 ? "those files" : "that file");
    buffer_fini(&storage);
}

struct catalog_comparison catalogs_compare(struct catalog_list list,
                                           struct slice recorded_settings) {
    struct jvalue settings = scan_json(recorded_settings, SCAN_MAX_DEPTH).value;
    struct jvalue first_lacking = NO_JVALUE;
    size_t recorded = 0;
    size_t lacking = 0;
    for (struct jwalk walk = jwalk_items(jvalue_get(settings, RECORDED_CATALOGS));
         jwalk_next(&walk); recorded++) {
        if (!has_digest(list, jvalue_get(walk.value, "digest")) && !lacking++) {
            first_lacking = jvalue_get(walk.value, "catalogId");
        }
    }
    struct catalog_comparison comparison = {.is_same = !lacking && recorded == list.count};
    if (lacking) {
        describe_lack(comparison.lack, list, first_lacking, lacking);
    }
    return comparison;
}
