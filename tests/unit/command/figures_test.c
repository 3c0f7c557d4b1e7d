/* Every figure in the two tables must reach each place that it names, with its value. */
#include "model/groups.h"
#include "render/figures.h"
#include "render/formats.h"
#include "render/summary.h"
#include "unit.h"
#include "util/strings.h"

#include <jansson.h>

static const double ghz = 3, seconds = 2, gflops = 6;

/* One thread spends its whole life in one call, so its row, the region's and the total agree. */
static struct report report_with_stops(double stopped)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .flops = FLOPS_COUNTERS });
    synthetic_thread(&record, "worker", 3, 0);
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

/* Makes its code one counted function, with every figure measured. */
static void add_function(struct report *report)
{
    struct code_row row = { .tally = report->total.tally, .counted_s = seconds };
    row.tally.flops_source = FLOPS_BY_CODE;
    row.tally.code_flops = row.work[WORK_256_FLOPS] = row.tally.flops;
    row.work[WORK_BYTES_LOADED] = 20e9;
    row.work[WORK_BYTES_STORED] = 4e9;
    row.work[WORK_INSTRUCTIONS] = 9e9;
    report_keep_functions(report, 0);
    *list_add(&report->functions) =
        (struct hot_function){ .name = string_copy("sweep"),
                               .display_name = string_copy("sweep"),
                               .module = string_copy("solver"),
                               .has_symbol = true,
                               .share = 0.75,
                               .row = row,
                               .limits.bound = BOUND_BY_CACHE,
                               .limits.ceiling = { ROOF_256, false, 24000 } };
    report->libraries.at->row = row;
    report->libraries.at->share = 0.8;
}

static void check_member(const json_t *object, const struct figure *figure, struct subject subject)
{
    const json_t *value = json_object_get(object, figure->key);
    double number = figure_number(figure, &subject);
    char *text = figure_text(figure, &subject);

    if (!value != !figure_applies(figure, &subject))
        fail_msg("%s is %s", figure->key, value ? "out of place" : "missing");
    if (text)
        assert_string_equal(json_string_value(value), text);
    else if (figure->unit == UNIT_OBJECT && value)
        assert_true(json_is_object(value));
    else if (figure->unit == UNIT_FLAG && value)
        assert_true(json_is_boolean(value) && json_is_true(value) == (number > 0));
    else if (isnan(number))
        assert_true(!value || json_is_null(value));
    else
        assert_near(json_is_number(value) ? json_number_value(value) : NAN, number, 1e-6);
    free(text);
}

static const struct figure *table_of(struct subject subject)
{
    return subject.row ? row_figures : code_figures;
}

static void check_members(const json_t *object, unsigned places, struct subject subject)
{
    figures_each (figure, table_of(subject), places)
        check_member(object, figure, subject);
}

static struct subject of_row(const struct row *row)
{
    return (struct subject){ .row = row };
}

static json_t *first_of(const json_t *object, const char *key)
{
    return json_array_get(json_object_get(object, key), 0);
}

static void check_declarations(const struct figure *table)
{
    enum {
        IN_TERMINAL = IN_THREAD_TABLE | IN_SPAN_TABLES | IN_FUNCTION_TABLE | IN_LIBRARY_TABLE |
                      IN_TOTALS_TABLE | IN_LOOP_TABLE,
        IN_PAGE = IN_PAGE_TABLES | IN_PAGE_THREADS | IN_PAGE_SPANS,
    };
    for (const struct figure *figure = table; figure->key; figure++) {
        int texts = !!figure->text_of + !!figure->text_of_tally;
        assert_true(figure->places);
        assert_int_equal(!!figure->of + !!figure->of_row + !!figure->of_code + !!figure->of_tally +
                             texts + !!figure->object_of,
                         1);
        assert_int_equal(figure->unit == UNIT_TEXT, texts);
        assert_int_equal(figure->unit == UNIT_OBJECT, !!figure->object_of);
        assert_int_equal(!figure->heading, !(figure->places & IN_TERMINAL));
        assert_true(figure->page_heading || !figure->heading);
        assert_int_equal(!figure->page_heading, !(figure->places & IN_PAGE));
        for (const struct figure *earlier = table; earlier < figure; earlier++)
            assert_string_not_equal(earlier->key, figure->key);
    }
}

static void declarations_are_complete(void **state)
{
    (void)state;
    check_declarations(row_figures);
    check_declarations(code_figures);
}

static void figures_reach_json(void **state)
{
    enum { IN_ALL_JSON = IN_JSON | IN_JSON_WITH_CODE | IN_JSON_OF_THREADS };
    struct report report = report_with_stops(0.1);
    add_function(&report);
    char *text = rendered(&report, "json");
    json_t *document = json_loads(text, 0, NULL), *total = json_object_get(document, "total");
    (void)state;
    check_members(total, IN_ALL_JSON, of_row(&report.total));
    check_members(first_of(first_of(document, "processes"), "threads"), IN_ALL_JSON,
                  subject_of_thread(report.threads.at));
    check_members(first_of(document, "regions"), IN_JSON, of_row(&report.regions.at->row));
    check_members(first_of(document, "functions"), IN_JSON,
                  subject_of_function(report.functions.at));
    check_members(first_of(document, "libraries"), IN_JSON,
                  subject_of_library(report.libraries.at));
    assert_near(json_number_value(json_object_get(total, "wall_s")), seconds, 0.01);
    assert_near(json_number_value(json_object_get(total, "ghz")), ghz, 0.01);
    assert_near(json_number_value(json_object_get(total, "effective_ghz")), 2.7, 0.01);
    assert_near(json_number_value(json_object_get(first_of(document, "regions"), "effective_ghz")),
                2.7, 0.01);
    assert_near(json_number_value(json_object_get(total, "mflops")), 1000 * gflops, 0.01);
    assert_near(json_number_value(json_object_get(first_of(document, "functions"), "intensity")),
                0.5, 0.01);
    json_decref(document);
    free(text);
    report_free(&report);
}

static void check_csv(const char *csv, const char *line, struct subject subject)
{
    figures_each (figure, table_of(subject), IN_CSV) {
        char *cell = csv_cell(csv, line, figure->key), *text = figure_text(figure, &subject);
        if (isnan(figure_number(figure, &subject)))
            assert_string_equal(cell, text ? text : "");
        else
            assert_near(*cell ? strtod(cell, NULL) : NAN, figure_number(figure, &subject), 1e-3);
        free(cell);
        free(text);
    }
}

static void figures_reach_csv_and_released_columns_stay(void **state)
{
    static const char released[] =
        "scope,name,host,pid,rank,tid,cpu,count,start_s,end_s,wall_s,cpu_s,ghz,ghz_source,unhalted,"
        "ipc,flops,mflops,flops_source,nominal_ghz,message,mpi_s,effective_ghz,flops_bound,"
        "flops_coverage,working_s,waiting_s,asleep_s,samples,vector_share,scalar_share,bytes,"
        "bytes_loaded,bytes_stored,intensity,instructions,module,bound,inside_s";
    struct report report = steady_report();
    add_function(&report);
    char *csv = rendered(&report, "csv");
    (void)state;
    assert_memory_equal(csv, released, strlen(released));
    check_csv(csv, "\ntotal,", of_row(&report.total));
    check_csv(csv, "\nthread,", subject_of_thread(report.threads.at));
    check_csv(csv, "\nfunction,", subject_of_function(report.functions.at));
    check_csv(csv, "\nlibrary,", subject_of_library(report.libraries.at));
    free(csv);
    report_free(&report);
}

/* Columns are aligned on the right, so a cell ends where its heading does. A figure that was not
 * measured has no column. */
static void check_table(const char *text, const char *title, const char *row_name,
                        enum figure_place place, struct subject subject)
{
    static const double scales[FIGURE_UNITS] = {
        [UNIT_SHARE] = 100, [UNIT_MFLOPS] = 1e-3, [UNIT_BILLIONS] = 1e-9
    };
    assert_contains(text, title);
    const char *headings = strstr(text, title), *line = strstr(headings, row_name),
               *heading = headings;
    figures_each (figure, table_of(subject), place) {
        const char *name = figure->unit == UNIT_MFLOPS ? "GFLOPS" : figure->heading;
        double number =
            (scales[figure->unit] ? scales[figure->unit] : 1) * figure_number(figure, &subject);
        char *word = figure_text(figure, &subject);
        bool is_left_out =
            subject.row &&
            (tally_loses_cycles(&subject.row->tally) ? figure->is_spare : !!figure->shown_if);
        if (is_left_out || (isnan(number) && !word)) {
            assert_null(strstr(text, name));
            continue;
        }
        assert_contains(heading, name);
        heading = must_exist(strstr(heading, name));
        assert_true(heading < strchr(headings + 1, '\n'));
        heading += strlen(name);
        const char *end = line + (heading - headings), *cell = end - 1;
        while (cell[1] != ' ' && cell[1] != '\n')
            cell++;
        while (cell[-1] != ' ')
            cell--;
        for (const struct figure *joined = figure; joined->joins_column;) {
            cell = strchr(cell, '/') + 1;
            while (!(--joined)->heading)
                continue;
        }
        if (word)
            assert_memory_equal(end - strlen(word), word, strlen(word));
        else
            assert_near(strtod(cell, NULL), number, 0.01);
        free(word);
    }
}

static void check_tables(struct report report)
{
    char *text = rendered(&report, "table");
    check_table(text, "\nTHREAD ", "\nworker ", IN_THREAD_TABLE,
                subject_of_thread(report.threads.at));
    check_table(text, "\nREGION ", "\nsolve ", IN_SPAN_TABLES, of_row(&report.regions.at->row));
    free(text);
    report_free(&report);
}

static void figures_reach_the_terminal(void **state)
{
    (void)state;
    check_tables(steady_report());
    check_tables(report_with_stops(0.1));
}

static void figures_of_code_reach_the_terminal(void **state)
{
    struct report report = steady_report();
    char *text = NULL;
    size_t size;
    (void)state;
    add_function(&report);
    free(report.libraries.at->module);
    report.libraries.at->module = string_copy("solver");
    FILE *out = must_exist(open_memstream(&text, &size));
    render_table(&report, &(struct render_options){ .everything = true }, out);
    assert_int_equal(fclose(out), 0);
    check_table(text, "\nFUNCTION ", "\nsweep ", IN_FUNCTION_TABLE,
                subject_of_function(report.functions.at));
    check_table(text, "\nLIBRARY ", "\nsolver ", IN_LIBRARY_TABLE,
                subject_of_library(report.libraries.at));
    free(text);
    report_free(&report);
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
                               const json_t *object, struct subject subject)
{
    const json_t *columns = json_object_get(json_object_get(data, "columns"), list);
    size_t count = 0;
    figures_each (figure, table_of(subject), place) {
        const char *key, *heading, *unit;
        assert_false(json_unpack(json_array_get(columns, count++), "{ss ss ss}", "key", &key,
                                 "heading", &heading, "unit", &unit));
        assert_string_equal(key, figure->key);
        assert_string_equal(heading, figure->page_heading);
        check_member(object, figure, subject);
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
    add_function(&report);
    char *page = rendered(&report, "html");
    json_t *data = json_loads(strstr(page, "{\"columns\":"), JSON_DISABLE_EOF_CHECK, NULL);
    json_t *tables = json_object_get(data, "tables");
    (void)state;
    check_page_columns(data, "common", IN_PAGE_TABLES, only_row_of(tables, "processes"),
                       of_row(&report.processes.at->row));
    check_page_columns(data, "threads", IN_PAGE_THREADS, only_row_of(tables, "threads"),
                       subject_of_thread(report.threads.at));
    check_page_columns(data, "spans", IN_PAGE_SPANS, first_of(tables, "regions"),
                       of_row(&report.regions.at->row));
    check_page_columns(data, "code", IN_PAGE_TABLES,
                       first_of(json_object_get(data, "report"), "functions"),
                       subject_of_function(report.functions.at));
    check_page_columns(data, "code", IN_PAGE_TABLES,
                       first_of(json_object_get(data, "report"), "libraries"),
                       subject_of_library(report.libraries.at));
    json_decref(data);
    free(page);
    report_free(&report);
}

static void groups_on_the_page_have_the_figures_of_threads(void **state)
{
    struct report report = steady_report();
    (void)state;
    report.grouping = BY_HOST;
    report.groups = groups_make(&report, BY_HOST);
    char *page = rendered(&report, "html");
    json_t *data = json_loads(strstr(page, "{\"columns\":"), JSON_DISABLE_EOF_CHECK, NULL);
    check_members(only_row_of(first_of(json_object_get(data, "tables"), "groupings"), "rows"),
                  IN_THREAD_TABLE, of_row(&report.groups.at->row));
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
        UNIT_TEST(figures_of_code_reach_the_terminal),
        UNIT_TEST(rates_are_scaled_for_people),
        UNIT_TEST(a_partial_count_reads_at_least),
        UNIT_TEST(an_upper_bound_reads_at_most),
        UNIT_TEST(strays_do_not_read_as_a_rate),
        UNIT_TEST(a_share_of_peak_says_how_much_of_the_run_it_covers),
        UNIT_TEST(figures_reach_the_page),
        UNIT_TEST(groups_on_the_page_have_the_figures_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
