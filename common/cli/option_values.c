/* From an option's text to its value. */
#include <math.h>
#include <string.h>

#include "cli/option_table.h"

Phrase option_choices(const Option *option, const char *separator)
{
    Phrase list = {""};
    for (const char *const *choice = option->choices; *choice; choice++)
        list = phrase("%s%s%s", list.text, *list.text ? separator : "", *choice);
    return list;
}

static bool to_integer(const Option *option, const char *text, int64_t *value, Error *error)
{
    return (parse_integer(text, value) && (double)*value >= option->least &&
            (double)*value <= option->most) ||
           refuse(error, "'%.60s' is not a whole number from %.0f to %.0f%s", text, option->least,
                  option->most, option->type == VALUE_ROOT ? ", or rotate" : "");
}

static bool to_int(const Option *option, const char *text, int *value, Error *error)
{
    int64_t wide = 0;
    bool ok = to_integer(option, text, &wide, error);
    *value = (int)wide;
    return ok;
}

static bool to_real(const Option *option, const char *text, double *value, Error *error)
{
    return (parse_real(text, value) && *value >= option->least && *value <= option->most) ||
           refuse(error, "'%.60s' is not a number from %.0f to %.0f", text, option->least,
                  option->most);
}

static bool to_duration(const Option *option, const char *text, int64_t *value, Error *error)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    const double longest_ns = 1e17;
    char *unit;
    double number = strtod(text, &unit);
    const char *usual = text_equal(option->argument, "MS") ? "ms" : "s";
    int power = text_position(units, *unit ? unit + strspn(unit, " ") : usual);
    double time_ns = number * pow(1000, power);
    if (unit == text || power < 0 || !(time_ns >= 0 && time_ns <= longest_ns))
        return refuse(error, "'%.60s' is not a duration; write a number of %s, or add us, ms or s",
                      text, usual);
    *value = llround(time_ns);
    return true;
}

static bool to_choice(const Option *option, const char *text, int *value, Error *error)
{
    *value = text_position(option->choices, text);
    return *value >= 0 ||
           refuse(error, "'%.60s' is not one of %s", text, option_choices(option, ", ").text);
}

static bool to_choices(const Option *option, const char *text, int *value, Error *error)
{
    char *copy = text_copy(text), *rest = copy;
    bool ok = true;
    for (int count = 0, choice; ok && rest; count++) {
        ok = to_choice(option, strsep(&rest, ","), &choice, error);
        if (ok && option->type == VALUE_CHOICES)
            *value |= 1 << choice;
        else if (ok && count < 2)
            value[count] = value[1] = choice;
        else if (ok)
            ok = refuse(error, "give one kind, or two for the two halves of the ranks");
    }
    free(copy);
    return ok;
}

bool option_store(const Option *option, const char *text, Options *options, Error *error)
{
    void *value = (char *)options + option->offset;
    switch (option->type) {
    case VALUE_FLAG:
        *(bool *)value = true;
        return true;
    case VALUE_ROOT:
        *(int *)value = ROOT_ROTATES;
        return text_equal(text, "rotate") || to_int(option, text, value, error);
    case VALUE_INT:
        return to_int(option, text, value, error);
    case VALUE_INT64:
        return to_integer(option, text, value, error);
    case VALUE_REAL:
        return to_real(option, text, value, error);
    case VALUE_BYTES:
        return parse_bytes(text, value, error);
    case VALUE_DURATION:
        return to_duration(option, text, value, error);
    case VALUE_CHOICE:
        return to_choice(option, text, value, error);
    case VALUE_CHOICES:
    case VALUE_HALVES:
        return to_choices(option, text, value, error);
    case VALUE_SIZES:
        array_free(*(Integers *)value);
        return parse_sizes(text, value, error);
    default:
        *(const char **)value = text;
        return *text || refuse(error, "the value is empty");
    }
}
