#include "proxy/sinks/spans/attributes.h"

#include <assert.h>

static Otlp__Value *add(struct attributes *attributes, const char *key,
                        Otlp__Value__KindCase kind) {
    assert(attributes->count < attributes->capacity);
    struct attribute *attribute = &attributes->room[attributes->count];
    *attribute = (struct attribute){OTLP__ATTRIBUTE__INIT, OTLP__VALUE__INIT};
    attribute->pair.key = (char *)key;
    attribute->pair.value = &attribute->value;
    attribute->value.kind_case = kind;
    attributes->list[attributes->count++] = &attribute->pair;
    return &attribute->value;
}

void attributes_text(struct attributes *attributes, const char *key, const char *text) {
    if (text && *text) {
        add(attributes, key, OTLP__VALUE__KIND_TEXT)->text = (char *)text;
    }
}

void attributes_truth(struct attributes *attributes, const char *key, bool truth) {
    add(attributes, key, OTLP__VALUE__KIND_TRUTH)->truth = truth;
}

void attributes_integer(struct attributes *attributes, const char *key, int64_t integer) {
    add(attributes, key, OTLP__VALUE__KIND_INTEGER)->integer = integer;
}

void attributes_real(struct attributes *attributes, const char *key, double real) {
    add(attributes, key, OTLP__VALUE__KIND_REAL)->real = real;
}
