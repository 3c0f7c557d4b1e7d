#include "check/saved.h"

#include "util/strings.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Nothing that is measured is outside these, not even under emulation. */
static const double lowest_rate = 1e-6, highest_rate = 1e6;

/* Editors on Windows put one before UTF-8, and no JSON starts with its first byte. */
static void skip_byte_order_mark(FILE *file)
{
    int first = fgetc(file);
    if (first != 0xef || fgetc(file) != 0xbb || fgetc(file) != 0xbf)
        ungetc(first, file);
}

static char *load(const char *path, json_t **check)
{
    FILE *file = fopen(path, "re");
    json_error_t error;
    char *fault = NULL;

    if (!file)
        return string_format("cannot be read: %s", strerror(errno));
    skip_byte_order_mark(file);
    *check = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
    if (ferror(file))
        fault = string_format("cannot be read: %s", strerror(errno));
    else if (!*check && ftell(file) == 0)
        fault = string_format("is empty");
    else if (!*check)
        fault = string_format("is not JSON in UTF-8 (line %d: %s)", error.line, error.text);
    fclose(file);
    return fault;
}

char *saved_check_load(const char *path, json_t **check)
{
    *check = NULL;
    char *fault = load(path, check);
    if (fault)
        return fault;
    bool is_check = json_is_string(json_object_get(*check, "host")) &&
                    (json_object_get(*check, "roofs") || json_object_get(*check, "measures"));
    return is_check ? NULL : string_format("is not a saved check");
}

bool saved_is_rate(const json_t *value)
{
    return json_number_value(value) >= lowest_rate && json_number_value(value) <= highest_rate;
}

static char *read_rates(const json_t *saved, struct roofs *roofs)
{
    bool has_any = false;
    for (enum roof roof = 0; roof < ROOFS; roof++) {
        json_t *value =
            json_object_get(json_object_get(saved, roof_unit_key(roof)), roof_keys[roof]);
        bool is_rate = saved_is_rate(value);
        if (!is_rate && value && !json_is_null(value))
            return string_format("has a value that is not a rate, at roofs.%s.%s",
                                 roof_unit_key(roof), roof_keys[roof]);
        roofs->rates[roof] = is_rate ? json_number_value(value) : NAN;
        has_any |= is_rate;
    }
    return has_any ? NULL : string_format("has no roof that was measured");
}

static char *read_check(const json_t *check, struct roofline *roofline)
{
    const char *host = json_string_value(json_object_get(check, "host"));
    const char *cpu_model = json_string_value(json_object_get(check, "cpu_model"));
    const json_t *roofs = json_object_get(check, "roofs");

    if (!roofs)
        return string_format("has no roofs, as it is from an older tacho");
    char *fault = read_rates(roofs, &roofline->roofs);
    if (fault)
        return fault;
    roofline->host = string_copy(host);
    roofline->cpu_model = string_trimmed(cpu_model ? cpu_model : "");
    roofline->is_of_slow_node = json_is_false(json_object_get(check, "healthy"));
    return NULL;
}

char *saved_roofs_read(const char *path, struct roofline *roofline)
{
    json_t *check;
    char *fault = saved_check_load(path, &check);
    if (!fault)
        fault = read_check(check, roofline);
    json_decref(check);
    return fault;
}
