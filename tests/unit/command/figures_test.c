/* Every figure in the table must reach each place that it names, with its value. */
#include "render/figures.h"
#include "render/summary.h"
#include "unit.h"

#include <jansson.h>

static const double ghz = 3, seconds = 2, gflops = 6;

/* One thread spends its whole life in one call, so its row, the region's and the total agree. */
static struct report report_with_stops(double stopped)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .flops = FLOPS_COUNTERS });
    synthetic_thread(&record, "worker", 0, 0);
    synthetic_call(&record, "solve", 0,
                   (struct synthetic_work){ .seconds = seconds,
                                            .ghz = ghz,
                                            .stopped = stopped,
                                            .gflops = gflops,
                                            .code = CODE_VECTOR });
    return save_and_report(&record);
}

static struct report steady_report(void)
{
    return report_with_stops(0);
}

static void check_member(const json_t *object, const struct figure *figure, const struct row *row)
{
    const json_t *value = json_object_get(object, figure->key);
    if (!value)
        fail_msg("%s is missing", figure->key);
    if (figure_text(figure, row))
        assert_string_equal(json_string_value(value), figure_text(figure, row));
    else if (isnan(figure_number(figure, row)))
        assert_true(json_is_null(value));
    else
        assert_near(json_is_number(value) ? json_number_value(value) : NAN,
                    figure_number(figure, row), 1e-6);
}

static json_t *first_of(const json_t *object, const char *key)
{
    return json_array_get(json_object_get(object, key), 0);
}

static void declarations_are_complete(void **state)
{
    (void)state;
    for (const struct figure *figure = figures; figure->key; figure++) {
        assert_true(figure->places);
        assert_int_equal(!!figure->of_row + !!figure->of_tally + !!figure->text_of_tally, 1);
        assert_int_equal(figure->unit == UNIT_TEXT, !!figure->text_of_tally);
        for (const struct figure *earlier = figures; earlier < figure; earlier++)
            assert_string_not_equal(earlier->key, figure->key);
    }
}

static void figures_reach_json(void **state)
{
    struct report report = report_with_stops(0.1);
    char *text = rendered(&report, "json");
    json_t *document = json_loads(text, 0, NULL), *total = json_object_get(document, "total");
    (void)state;
    figures_each (figure, IN_JSON | IN_JSON_WITH_CODE)
        check_member(total, figure, &report.total);
    figures_each (figure, IN_JSON)
        check_member(first_of(document, "regions"), figure, &report.regions.at[0].row);
    assert_near(json_number_value(json_object_get(total, "wall_s")), seconds, 0.01);
    assert_near(json_number_value(json_object_get(total, "ghz")), ghz, 0.01);
    assert_near(json_number_value(json_object_get(total, "effective_ghz")), 2.7, 0.01);
    assert_near(json_number_value(json_object_get(first_of(document, "regions"), "effective_ghz")),
                2.7, 0.01);
    assert_near(json_number_value(json_object_get(total, "mflops")), 1000 * gflops, 0.01);
    json_decref(document);
    free(text);
    report_free(&report);
}

/* Returns the cell under a key in the line after the header. The caller frees it. */
static char *csv_cell(const char *csv, const char *key)
{
    const char *cell = strchr(csv, '\n') + 1;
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

static void figures_reach_csv_and_released_columns_stay(void **state)
{
    static const char released[] = "scope,name,host,pid,rank,tid,cpu,count,start_s,end_s,wall_s,"
                                   "cpu_s,ghz,ghz_source,unhalted,ipc,flops,mflops,flops_source,"
                                   "nominal_ghz,message";
    struct report report = steady_report();
    char *csv = rendered(&report, "csv");
    (void)state;
    assert_memory_equal(csv, released, strlen(released));
    figures_each (figure, IN_CSV | IN_CSV_FIXED) {
        char *cell = csv_cell(csv, figure->key);
        const char *text = figure_text(figure, &report.total);
        if (isnan(figure_number(figure, &report.total)))
            assert_string_equal(cell, text ? text : "");
        else
            assert_near(*cell ? strtod(cell, NULL) : NAN, figure_number(figure, &report.total),
                        1e-3);
        free(cell);
    }
    free(csv);
    report_free(&report);
}

/* Columns are aligned on the right, so a cell ends where its heading does. A figure that was not
 * measured has no column. */
static void check_table(const char *text, const char *title, const char *row_name,
                        enum figure_place place, const struct row *row)
{
    assert_contains(text, title);
    const char *headings = strstr(text, title), *line = strstr(headings, row_name),
               *heading = headings;
    figures_each (figure, place) {
        const char *name = figure->unit == UNIT_MFLOPS ? "GFLOPS" : figure->heading;
        double scale = figure->unit == UNIT_SHARE ? 100 : figure->unit == UNIT_MFLOPS ? 1e-3 : 1;
        double number = scale * figure_number(figure, row);
        bool is_left_out =
            tally_loses_cycles(&row->tally) ? figure->gives_way : !!figure->is_telling;
        if (is_left_out || (isnan(number) && !figure_text(figure, row))) {
            assert_null(strstr(text, name));
            continue;
        }
        heading = strstr(heading, name);
        assert_true(heading && heading < strchr(headings + 1, '\n'));
        const char *cell = line + (heading - headings) + strlen(name) - 1;
        while (cell[1] != ' ' && cell[1] != '\n')
            cell++;
        while (cell[-1] != ' ')
            cell--;
        for (const struct figure *joined = figure; joined > figures && joined->joins_column;) {
            cell = strchr(cell, '/') + 1;
            while (!(--joined)->heading)
                continue;
        }
        const char *word = figure_text(figure, row);
        if (word)
            assert_memory_equal(cell, word, strlen(word));
        else
            assert_near(strtod(cell, NULL), number, 0.01);
    }
}

static void check_tables(struct report report)
{
    char *text = rendered(&report, "table");
    check_table(text, "\nTHREAD ", "\ntotal ", IN_THREAD_TABLE, &report.total);
    check_table(text, "\nREGION ", "\nsolve ", IN_SPAN_TABLES, &report.regions.at[0].row);
    free(text);
    report_free(&report);
}

static void figures_reach_the_terminal(void **state)
{
    (void)state;
    check_tables(steady_report());
    check_tables(report_with_stops(0.1));
}

static void check_terminal(const struct report *report, const char *headline, const char *cell)
{
    char *text = rendered(report, "table");
    assert_contains(text, headline);
    assert_contains(strstr(text, "\ntotal "), cell);
    free(text);
}

static void rates_are_scaled_for_people(void **state)
{
    static const struct {
        double mflops;
        const char *headline, *cell;
    } cases[] = { { 2.5, ": 2.50 MFLOPS at", " 2.50 " },
                  { 640, ": 640 MFLOPS at", " 640 " },
                  { 53610, ": 53.61 GFLOPS at", " 53.61 " },
                  { 2.5e6, ": 2.500 TFLOPS at", " 2.500 " } };
    struct report report = steady_report();
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        report.total.tally.flops = cases[i].mflops * 1e6 * report.total.wall_s;
        report.efficiency.row = report.total;
        check_terminal(&report, cases[i].headline, cases[i].cell);
    }
    report_free(&report);
}

/* Half of the arithmetic is outside the one BLAS call, and nothing counts it. */
static void a_partial_count_reads_at_least(void **state)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .flops = FLOPS_BLAS });
    struct synthetic_work work = { .seconds = 1, .ghz = ghz, .code = CODE_VECTOR };
    (void)state;
    synthetic_thread(&record, "worker", 0, 0);
    synthetic_work(&record, work);
    work.in_blas_call = true;
    synthetic_call(&record, "dgemm_", 12e9, work);
    struct report report = save_and_report(&record);
    check_terminal(&report, ": at least 6.000 GFLOPS at", " >=6.000 ");
    check_terminal(&report, "GHz (nominal 2.500 GHz).\n", "\n>= means at least");
    report_free(&report);
}

static void an_upper_bound_reads_at_most(void **state)
{
    struct report report = steady_report();
    (void)state;
    report.total.tally.may_overcount = report.efficiency.row.tally.may_overcount = true;
    check_terminal(&report, ": at most 6.000 GFLOPS at", " <=6.000 ");
    check_terminal(&report, "A core did at most 2.00", "\n<= means at most");
    report_free(&report);
}

static void strays_do_not_read_as_a_rate(void **state)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .flops = FLOPS_COUNTERS });
    (void)state;
    synthetic_thread(&record, "worker", 0, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .ghz = 3, .gflops = 1e-7 });
    struct report report = save_and_report(&record);
    char *table = rendered(&report, "table");
    assert_near(tally_flops(&report.total.tally), 100, 1e-9);
    assert_contains(table, "Overall: under 1 MFLOPS at");
    assert_contains(table, " <1 ");
    assert_null(strstr(table, "\nMFLOPS "));
    free(table);
    report_free(&report);
}

static void a_share_of_peak_says_how_much_of_the_run_it_covers(void **state)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .flops = FLOPS_COUNTERS });
    (void)state;
    synthetic_thread(&record, "worker", 0, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = 3, .ghz = 3 });
    synthetic_work(&record, (struct synthetic_work){
                                .seconds = 1, .ghz = 3, .gflops = 6, .code = CODE_VECTOR });
    struct report report = save_and_report(&record);
    char *answer = summary_of_answer(&report);
    assert_contains(answer, ", for 25% of the elapsed time.");
    free(answer);
    report_free(&report);
}

static void check_page_columns(const json_t *data, const char *list, enum figure_place place,
                               const json_t *object, const struct row *row)
{
    const json_t *columns = json_object_get(json_object_get(data, "columns"), list);
    size_t count = 0;
    figures_each (figure, place) {
        const char *key, *heading, *unit;
        assert_false(json_unpack(json_array_get(columns, count++), "{ss ss ss}", "key", &key,
                                 "heading", &heading, "unit", &unit));
        assert_string_equal(key, figure->key);
        assert_string_equal(heading, figure->page_heading);
        check_member(object, figure, row);
    }
    assert_int_equal(json_array_size(columns), count);
}

/* A table of one row has one value for each column. */
static json_t *only_row_of(const json_t *tables, const char *name)
{
    return json_object_get(json_object_get(tables, name), "columns");
}

static void figures_reach_the_page(void **state)
{
    struct report report = steady_report();
    char *page = rendered(&report, "html");
    json_t *data = json_loads(strstr(page, "{\"columns\":"), JSON_DISABLE_EOF_CHECK, NULL);
    json_t *tables = json_object_get(data, "tables");
    (void)state;
    check_page_columns(data, "common", IN_PAGE_TABLES, only_row_of(tables, "processes"),
                       &report.processes.at[0].row);
    check_page_columns(data, "threads", IN_PAGE_THREADS, only_row_of(tables, "threads"),
                       &report.threads.at[0].row);
    check_page_columns(data, "spans", IN_PAGE_SPANS, first_of(tables, "regions"),
                       &report.regions.at[0].row);
    json_decref(data);
    free(page);
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(declarations_are_complete),
        UNIT_TEST(figures_reach_json),
        UNIT_TEST(figures_reach_csv_and_released_columns_stay),
        UNIT_TEST(figures_reach_the_terminal),
        UNIT_TEST(rates_are_scaled_for_people),
        UNIT_TEST(a_partial_count_reads_at_least),
        UNIT_TEST(an_upper_bound_reads_at_most),
        UNIT_TEST(strays_do_not_read_as_a_rate),
        UNIT_TEST(a_share_of_peak_says_how_much_of_the_run_it_covers),
        UNIT_TEST(figures_reach_the_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
