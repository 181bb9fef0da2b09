#include "run/change.h"

#include <string.h>

#include "run/store/json.h"

bool change_is_empty(const Change *change)
{
    return change->set.count + change->unset.count + change->options.count == 0;
}

static void remove_texts(Texts *texts, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        free(texts->items[i]);
    texts->count -= count;
    memmove(texts->items + first, texts->items + first + count,
            (texts->count - first) * sizeof *texts->items);
}

void change_set(Change *change, const char *name, const char *value)
{
    for (size_t i = change->unset.count; i-- > 0;)
        if (text_equal(change->unset.items[i], name))
            remove_texts(&change->unset, i, 1);
    settings_set(&change->set, name, value);
}

void change_unset(Change *change, const char *name)
{
    Settings others = {0};
    array_each (const Setting, setting, change->set)
        if (!text_equal(setting->name, name))
            settings_set(&others, setting->name, setting->value);
    settings_free(&change->set);
    change->set = others;
    texts_intern(&change->unset, name);
}

/* Of the option at that place, or NULL. */
static const char *argument_at(const Texts *words, size_t place)
{
    const char *next = place + 1 < words->count ? words->items[place + 1] : NULL;
    return next && !text_starts_with(next, "--") ? next : NULL;
}

void change_add_option(Change *change, const char *option, const char *argument)
{
    Texts *words = &change->options;
    for (size_t i = words->count; i-- > 0;)
        if (text_equal(words->items[i], option))
            remove_texts(words, i, argument_at(words, i) ? 2 : 1);
    array_push(*words, text_copy(option));
    if (argument)
        array_push(*words, text_copy(argument));
}

static void add_all(Change *change, const Change *more)
{
    array_each (const Setting, setting, more->set)
        change_set(change, setting->name, setting->value);
    array_each (char *, name, more->unset)
        change_unset(change, *name);
    for (size_t i = 0; i < more->options.count; i += argument_at(&more->options, i) ? 2 : 1)
        change_add_option(change, more->options.items[i], argument_at(&more->options, i));
}

Change change_join(const Change *first, const Change *second)
{
    Change both = {0};
    add_all(&both, first);
    if (second)
        add_all(&both, second);
    return both;
}

static Change *add_empty(Changes *changes)
{
    array_push(*changes, (Change){0});
    return &array_last(*changes);
}

Changes change_parts(const Change *change)
{
    Changes parts = {0};
    const Texts *words = &change->options;
    array_each (const Setting, setting, change->set)
        change_set(add_empty(&parts), setting->name, setting->value);
    array_each (char *, name, change->unset)
        change_unset(add_empty(&parts), *name);
    for (size_t i = 0; i < words->count; i += argument_at(words, i) ? 2 : 1)
        change_add_option(add_empty(&parts), words->items[i], argument_at(words, i));
    return parts;
}

int change_count_parts(const Change *change)
{
    Changes parts = change_parts(change);
    int count = (int)parts.count;
    changes_free(&parts);
    return count;
}

char *change_name(const Change *change)
{
    char *name = text_copy("");
    array_each (const Setting, setting, change->set)
        text_append(&name, "%s%s=%s", *name ? ", " : "", setting->name, setting->value);
    array_each (char *, variable, change->unset)
        text_append(&name, "%sunset %s", *name ? ", " : "", *variable);
    array_each (char *, word, change->options)
        text_append(&name, "%s%s", !*name ? "" : text_starts_with(*word, "--") ? ", " : " ", *word);
    return name;
}

static char *sorted_parts(const Change *change)
{
    Changes parts = change_parts(change);
    Texts names = {0};
    array_each (const Change, part, parts)
        array_push(names, change_name(part));
    char *all = texts_join_sorted(&names, "\n");
    texts_free(&names);
    changes_free(&parts);
    return all;
}

bool change_equal(const Change *one, const Change *other)
{
    if (one->set.count != other->set.count || one->unset.count != other->unset.count)
        return false;
    char *first = sorted_parts(one), *second = sorted_parts(other);
    bool equal = text_equal(first, second);
    free(first);
    free(second);
    return equal;
}

void change_free(Change *change)
{
    settings_free(&change->set);
    texts_free(&change->unset);
    texts_free(&change->options);
}

void changes_free(Changes *changes)
{
    array_each (Change, change, *changes)
        change_free(change);
    array_free(*changes);
}

void change_put_json(json_object *object, const Change *change)
{
    json_put(object, "set", json_settings(&change->set));
    json_put(object, "unset", json_texts(&change->unset));
    json_put(object, "options", json_texts(&change->options));
}

bool change_read_json(json_object *object, Change *change)
{
    *change = (Change){0};
    json_object *set = json_object_object_get(object, "set");
    if (!json_object_is_type(set, json_type_object))
        return false;
    struct json_object_iter member;
    json_object_object_foreachC(set, member)
    {
        if (!json_object_is_type(member.val, json_type_string))
            return false;
        settings_set(&change->set, member.key, json_object_get_string(member.val));
    }
    return json_read_texts(json_object_object_get(object, "unset"), &change->unset) &&
           json_read_texts(json_object_object_get(object, "options"), &change->options);
}
