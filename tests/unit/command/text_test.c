/* Whatever bytes a name holds, every format shows them as text. */
#include "render/csv_cells.h"
#include "render/prometheus.h"
#include "unit.h"

#include <jansson.h>
#include <wchar.h>

static struct report report_of_thread_named(const char *name)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .program = name });
    synthetic_thread(&record, name, 0, 0);
    synthetic_call(&record, name, 0, (struct synthetic_work){ .seconds = 0.02, .ghz = 3 });
    return save_and_report(&record);
}

static void assert_no_controls(const char *text)
{
    assert_true(mbstowcs(NULL, text, 0) != (size_t)-1);
    for (; *text; text++)
        assert_true(*text == '\n' || ((unsigned char)*text >= ' ' && *text != 0x7f));
}

static void any_name_gives_valid_json_and_no_control_character(void **state)
{
    (void)state;
    for (int round = 0; round < 300; round++) {
        char name[16] = "";
        for (uint32_t i = 1 + random_below(sizeof name - 1); i--;)
            name[i] = (char)(1 + random_below(random_below(2) ? 255 : '"'));
        struct report report = report_of_thread_named(name);
        char *json = rendered(&report, "json"), *table = rendered(&report, "table");
        char *csv = rendered(&report, "csv");
        json_t *parsed = json_loads(json, 0, NULL);
        const char *shown = NULL;

        assert_int_equal(
            json_unpack(parsed, "{s[{s[{ss}]}]}", "processes", "threads", "name", &shown), 0);
        assert_string_equal(shown, report.threads.at[0].name);
        assert_no_controls(table);
        assert_no_controls(csv);
        json_decref(parsed);
        free(json);
        free(table);
        free(csv);
        report_free(&report);
    }
}

static void a_csv_cell_is_quoted_and_never_a_formula(void **state)
{
    static const char *const cells[][2] = {
        { "=1+1", "\nthread,'=1+1,node," },
        { " @A1", "\nthread,' @A1,node," },
        { "-a,\"b", "\nthread,\"'-a,\"\"b\",node," },
        { "a-b;c;=1", "\nthread,\"a-b;c;'=1\",node," },
        { "\t=1", "\nthread,\\x09=1,node," },
        { "gr\xc3\xbcn\xff", "\nthread,gr\xc3\xbcn\\xff,node," },
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        struct report report = report_of_thread_named(cells[i][0]);
        char *csv = rendered(&report, "csv");
        assert_contains(csv, cells[i][1]);
        free(csv);
        report_free(&report);
    }
}

/* DEL, C1, the line separators, the marks of direction, and a code point that is no character. */
static const wint_t controls[] = { 0x7f,   0x80,   0x85,   0x9b,   0x9f,   0x061c, 0x200e,  0x200f,
                                   0x2028, 0x2029, 0x202a, 0x202e, 0x2066, 0x2069, 0x10ffff };

static void assert_nothing_steers_a_terminal(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        char *control = string_format("%lc", controls[i]);
        if (strstr(text, control))
            fail_msg("U+%04X is written as it is", controls[i]);
        free(control);
    }
}

static char *metric_labelled(const char *value)
{
    char *text;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    gauge_single(out, "metric", "help", (struct labels){ { { "label", value } } }, 1);
    fclose(out);
    return text;
}

static void no_format_writes_a_terminal_control_and_json_keeps_the_name(void **state)
{
    static const char *const formats[] = { "json", "trace", "html", "csv", "table" };
    static const char *const others[] = { "", "a", "\\", "\"", "<", "\u00fc", "\u8a08" };
    (void)state;
    for (size_t round = 0; round < 4 * COUNT_OF(controls); round++) {
        char *name = string_format("%s%lc%s%lc", others[random_below(COUNT_OF(others))],
                                   controls[round % COUNT_OF(controls)],
                                   others[random_below(COUNT_OF(others))],
                                   controls[random_below(COUNT_OF(controls))]);
        struct report report = report_of_thread_named(name);
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            char *text = rendered(&report, formats[i]);
            assert_nothing_steers_a_terminal(text);
            free(text);
        }
        char *json = rendered(&report, "json"), *metric = metric_labelled(name);
        json_t *parsed = json_loads(json, 0, NULL);
        const char *shown = NULL;
        assert_nothing_steers_a_terminal(metric);
        assert_int_equal(
            json_unpack(parsed, "{s[{s[{ss}]}]}", "processes", "threads", "name", &shown), 0);
        assert_string_equal(shown, name);
        json_decref(parsed);
        free(metric);
        free(json);
        free(name);
        report_free(&report);
    }
}

/* Reads as a spreadsheet does: a quote counts only at the start of a cell, and spaces are trimmed.
 */
static void assert_no_formula(const char *csv, const char *separators)
{
    for (const char *at = csv; *at;) {
        bool is_quoted = *at == '"', is_blank = true;
        for (at += is_quoted; *at && (is_quoted || !strchr(separators, *at)); at++) {
            if (is_quoted && *at == '"' && at[1] != '"') {
                is_quoted = false;
                continue;
            }
            at += is_quoted && *at == '"';
            if (is_blank && (strchr("=+-@", *at) || !strncmp(at, "\uff1d", strlen("\uff1d"))))
                fail_msg("a formula begins at byte %td of: %s", at - csv, csv);
            is_blank &= *at == ' ' || *at == '\n';
        }
        at += *at != '\0';
    }
}

static void no_cell_is_a_formula_wherever_a_spreadsheet_splits(void **state)
{
    static const char *const pieces[] = { "=", "+",  "-",  "@",  "\uff1d", ";", ";",
                                          ",", "\t", "\n", "\r", "\"",     " ", "a" };
    static const char *const separators[] = { ",\r\n", ";\r\n", "\t\r\n", ",;\t\r\n" };
    (void)state;
    for (int round = 0; round < 20000; round++) {
        char *csv;
        size_t bytes;
        FILE *out = open_memstream(&csv, &bytes);
        fputs("scope", out);
        for (int cell = 0; cell < 3; cell++) {
            char *text = NULL;
            for (uint32_t i = random_below(7); i--;)
                string_append(&text, "%s", pieces[random_below(COUNT_OF(pieces))]);
            csv_put_text(text, out);
            free(text);
        }
        fclose(out);
        for (size_t i = 0; i < COUNT_OF(separators); i++)
            assert_no_formula(csv, separators[i]);
        free(csv);
    }
}

static void a_name_or_command_that_was_cut_loses_its_broken_character(void **state)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ 0 });
    char *command = record.header->command;
    (void)state;
    memset(command, 'x', sizeof record.header->command);
    stpcpy(command + sizeof record.header->command - 6, "\u8a08\xe7\xae");
    record.header->command_bytes = 2 * sizeof record.header->command;
    synthetic_thread(&record, "a\u8a08\u7b97\u30b9\u30ec\u30c3\u30c9", 0, 0);
    synthetic_thread(&record, "short\xe8\xa8", 1, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = 0.02, .ghz = 3 });
    struct report report = save_and_report(&record);
    assert_string_equal(report.threads.at[0].name, "a\u8a08\u7b97\u30b9\u30ec");
    assert_string_equal(report.threads.at[1].name, "short\\xe8\\xa8");
    assert_contains(report.processes.at[0].command, "x\u8a08 ...");
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(any_name_gives_valid_json_and_no_control_character),
        UNIT_TEST(a_name_or_command_that_was_cut_loses_its_broken_character),
        UNIT_TEST(a_csv_cell_is_quoted_and_never_a_formula),
        UNIT_TEST(no_cell_is_a_formula_wherever_a_spreadsheet_splits),
        UNIT_TEST(no_format_writes_a_terminal_control_and_json_keeps_the_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
