#include "unit.h"
#include "util/files.h"

#include "render/formats.h"

#include <unistd.h>

int unit_enter(void **state)
{
    const char *seed = getenv("TACHO_TEST_SEED"), *temporary = getenv("TMPDIR");
    char *directory = string_format("%s/tacho-unit-XXXXXX", temporary ? temporary : P_tmpdir);
    *state = directory;
    strings_initialise();
    srand48(seed ? strtol(seed, NULL, 10) : 1);
    return !mkdtemp(directory) || chdir(directory);
}

int unit_leave(void **state)
{
    bool is_clean = remove_tree(*state);
    free(*state);
    return !is_clean;
}

void unit_check_near(double value, double wanted, double share, const char *expression,
                     const char *file, int line)
{
    if (fabs(value - wanted) <= share * fabs(wanted))
        return;
    print_error("%s is %.12g, not %.12g\n", expression, value, wanted);
    _fail(file, line);
}

void unit_check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in: %s\n", part, text ? text : "(nothing)");
    _fail(file, line);
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)(drand48() * limit);
}

double random_between(double low, double high)
{
    return low + drand48() * (high - low);
}

enum build_result try_report(struct report *report, struct build_options options)
{
    struct inputs inputs = { 0 };
    assert_int_equal(inputs_add(&inputs, "."), 0);
    inputs_finish(&inputs);
    enum build_result result = report_build(report, &inputs, &options);
    inputs_free(&inputs);
    return result;
}

struct report report_of_window(double start_s, double end_s)
{
    struct report report;
    struct build_options options = build_defaults();
    options.window = (struct window){ start_s, end_s };
    options.with_timeline = true;
    assert_int_equal(try_report(&report, options), BUILT);
    return report;
}

struct report whole_report(void)
{
    return report_of_window(-INFINITY, INFINITY);
}

struct report save_and_report(struct synthetic *record)
{
    synthetic_save(record, ".");
    return whole_report();
}

const char *finding_of(finding_list findings, const char *code)
{
    list_each (finding, findings)
        if (!strcmp(finding->code, code))
            return finding->message;
    return NULL;
}

char *csv_cell(const char *csv, const char *line, const char *key)
{
    assert_contains(csv, line);
    const char *cell = strstr(csv, line) + 1;
    for (const char *name = csv; name[0] != '\n'; name += name[0] == ',') {
        size_t length = strcspn(name, ",\n");
        if (length == strlen(key) && !strncmp(name, key, length))
            return strndup(cell, strcspn(cell, ",\n"));
        name += length;
        cell += strcspn(cell, ",\n") + 1;
    }
    fail_msg("there is no column %s", key);
    return strdup("");
}

char *rendered(const struct report *report, const char *format_name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must_exist(open_memstream(&text, &size));
    for (enum format format = 0; format < FORMATS; format++)
        if (!strcmp(format_names[format], format_name))
            report_formats[format].render(report, &(struct render_options){ 0 }, out);
    assert_int_equal(fclose(out), 0);
    assert_true(size > 0);
    return text;
}
