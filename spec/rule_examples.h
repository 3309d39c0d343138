/* A failing and a corrected exchange for each rule, made from its fixture at build time. */
#pragma once

/* All NULL if the fixture has no such scenario. */
struct rule_example {
    const char *about;
    const char *transcript; /* whole lines */
    const char *scenario;   /* as JSON, in the form that fixtures/README.md describes */
    const char *findings;   /* a sentence; empty if there are none */
};

struct rule_examples {
    struct rule_example failing;
    struct rule_example corrected;
};

/* By the rule's index. */
extern const struct rule_examples rule_examples[];
