/* Named texts, in the order first set. All zero is empty. */
#ifndef P2PBENCH_BASE_SETTINGS_H
#define P2PBENCH_BASE_SETTINGS_H

#include "base/text.h"

typedef struct {
    char *name, *value;
} Setting;

typedef ARRAY(Setting) Settings;

/* Copies both texts, and replaces an earlier value. */
void settings_set(Settings *settings, const char *name, const char *value);
const char *settings_get(const Settings *settings, const char *name); /* or NULL */
void settings_free(Settings *settings);

#endif
