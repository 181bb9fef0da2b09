#include "base/settings.h"

static Setting *settings_find(const Settings *settings, const char *name)
{
    array_each (Setting, setting, *settings)
        if (text_equal(setting->name, name))
            return setting;
    return NULL;
}

void settings_set(Settings *settings, const char *name, const char *value)
{
    char *copy = text_copy(value);
    Setting *setting = settings_find(settings, name);
    if (setting) {
        free(setting->value);
        setting->value = copy;
    } else {
        array_push(*settings, (Setting){text_copy(name), copy});
    }
}

const char *settings_get(const Settings *settings, const char *name)
{
    const Setting *setting = settings_find(settings, name);
    return setting ? setting->value : NULL;
}

void settings_free(Settings *settings)
{
    array_each (Setting, setting, *settings) {
        free(setting->name);
        free(setting->value);
    }
    array_free(*settings);
}
