/* One change to a launch, which a finding may suggest and a search may try. */
#ifndef P2PBENCH_RUN_CHANGE_H
#define P2PBENCH_RUN_CHANGE_H

#include <json.h>

#include "base/settings.h"

/* All zero changes nothing. */
typedef struct {
    Settings set;  /* environment variables, for every rank */
    Texts unset;   /* their names */
    Texts options; /* p2pbench's own, as words: "--in-flight", "1" */
} Change;

typedef ARRAY(Change) Changes;

bool change_is_empty(const Change *change);

/* Whether they have the same parts, in any order. */
bool change_equal(const Change *one, const Change *other);

/* Each replaces what the change said of that variable or option. An argument may be NULL. */
void change_set(Change *change, const char *name, const char *value);
void change_unset(Change *change, const char *name);
void change_add_option(Change *change, const char *option, const char *argument);

/* A new change that makes `first`, and then `second`, which may be NULL. */
Change change_join(const Change *first, const Change *second);

/* One change for each variable and each option. */
Changes change_parts(const Change *change);
int change_count_parts(const Change *change);

/* "UCX_TLS=rc, unset UCX_RNDV_THRESH, --in-flight 1"; empty for no change. The caller frees it. */
char *change_name(const Change *change);

void change_free(Change *change);
void changes_free(Changes *changes);

/* Adds the members `set`, `unset` and `options`. */
void change_put_json(json_object *object, const Change *change);

/* False if one of them is missing or malformed. Free the change either way. */
bool change_read_json(json_object *object, Change *change);

#endif
