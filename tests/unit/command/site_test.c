/* A row for each job of a site, and what each format makes of the rows. */
#include "render/prometheus.h"
#include "site/build.h"
#include "site/columns.h"
#include "site/gaps.h"
#include "site/renderers.h"
#include "unit.h"
#include "util/strings.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MB = 1 << 20, USER = 60001 };

/* A process with one thread. It is in a directory named after its job. */
struct part {
    const char *job;
    struct synthetic_process process;
    double seconds, ghz, mpi_s;
    uint32_t parent, user, cpu, allocated, megabytes;
    uint16_t status;
    bool has_mpi;
};

static void save(struct part part)
{
    double ghz = part.ghz > 0 ? part.ghz : 2.5;
    part.process.pmu = "skx";
    part.process.flops = FLOPS_COUNTERS;
    struct synthetic record = synthetic_begin(part.process);
    struct record_header *header = record.header;
    snprintf(header->batch_job, sizeof header->batch_job, "%s", part.job);
    snprintf(header->run, sizeof header->run, "%s.%u", part.job,
             part.process.is_rank ? 0 : header->pid);
    header->parent_pid = part.parent ? part.parent : 1;
    header->user = part.user ? part.user : USER;
    header->has_user = true;
    header->has_exit_status = !part.process.was_killed;
    header->exit_status = part.status;
    header->max_rss_kb = part.megabytes << 10;
    header->times_waits = true;
    header->runtimes = RUNTIMES_SOUGHT | (part.has_mpi ? RUNTIME_MPI : 0);
    header->cpus = (struct cpu_allowance){ .mask = { 1U << part.cpu },
                                           .allowed = 1,
                                           .online = 16,
                                           .allocated = part.allocated,
                                           .allocated_by = "SLURM_CPUS_ON_NODE" };
    synthetic_thread(&record, "solver", part.cpu, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = part.seconds > 0 ? part.seconds : 1,
                                                     .ghz = ghz,
                                                     .gflops = 16 * ghz,
                                                     .code = CODE_VECTOR });
    if (part.mpi_s > 0)
        synthetic_work(&record, (struct synthetic_work){ .seconds = part.mpi_s,
                                                         .ghz = ghz,
                                                         .sample_flags = SAMPLE_IN_MPI });
    mkdir(part.job, 0700);
    synthetic_save(&record, part.job);
}

static struct site review_of(const char *only_run)
{
    struct inputs inputs = { .is_site = true };
    struct site site;
    assert_int_equal(inputs_add(&inputs, "."), 0);
    inputs_finish(&inputs);
    site_build(&site, &inputs, only_run, NULL);
    inputs_free(&inputs);
    return site;
}

static struct site review(void)
{
    return review_of(NULL);
}

static const struct job *job_named(const struct site *site, const char *id)
{
    list_each (job, site->jobs)
        if (!strcmp(job->id, id))
            return job;
    fail_msg("there is no job %s", id);
    abort();
}

/* The caller frees it. */
static char *shown(const struct site *site, render_site_fn *render, bool everything)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must_exist(open_memstream(&text, &size));
    render(site, &(struct render_options){ .everything = everything }, out);
    assert_int_equal(fclose(out), 0);
    return text;
}

static void assert_shows(const struct site *site, render_site_fn *render, const char *part)
{
    char *text = shown(site, render, false);
    assert_contains(text, part);
    free(text);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void a_row_sums_ranks_and_hosts(void **state)
{
    (void)state;
    for (int rank = 0; rank < 4; rank++)
        save((struct part){ "7",
                            { .host = rank < 2 ? "a" : "b",
                              .pid = 100 + (uint32_t)rank,
                              .is_rank = true,
                              .rank = rank },
                            .seconds = 3,
                            .mpi_s = 1,
                            .has_mpi = true,
                            .cpu = (uint32_t)rank % 2,
                            .allocated = 3,
                            .megabytes = 100 });
    struct site site = review();
    const struct job *job = site.jobs.at;
    assert_int_equal(site.jobs.count, 1);
    assert_near(job_used_cpus(job), 4, 0.01);
    assert_near(job_unused_cpu_s(job), 6 * 4 - 4 * 3, 0.02);
    assert_near(job->share_of_peak, 0.5, 0.02);
    assert_near(job->mpi_share, 0.25, 0.02);
    assert_int_equal(site.hosts.count, 2);
    assert_shows(&site, render_site_table, "    0 4.0/6 400M 2.50    120    50   25   0 -\n");
    assert_shows(&site, render_site_csv, ",6,SLURM_CPUS_ON_NODE,");
    assert_shows(&site, render_site_json, "\"max_rss_bytes\": 419430400, \"max_rss_bound\": null");
    assert_shows(&site, render_site_prometheus, "tacho_host_cpu_seconds{host=\"b\"} 8\n");
    assert_shows(&site, render_site_prometheus, "tacho_host_jobs{host=\"b\"} 1\n");
    site_free(&site);
}

static void check_data(const struct job_column *column, const struct job *job, const json_t *object,
                       const char *csv)
{
    const json_t *value = json_object_get(object, column->key);
    char *cell = column->is_only_in_json ? NULL : csv_cell(csv, "\njob,", column->key);
    if (column->number && isnan(column->number(job))) {
        assert_true(json_is_null(value));
        assert_string_equal(cell, "");
    } else if (column->number) {
        assert_near(column->is_flag ? json_is_true(value) : json_number_value(value),
                    column->number(job), 1e-9);
        assert_true(column->is_flag ? json_is_boolean(value) : json_is_number(value));
        if (cell)
            assert_near(*cell ? strtod(cell, NULL) : NAN, column->number(job), 1e-3);
    } else if (column->text) {
        const char *text = column->text(job) ? column->text(job) : "";
        assert_string_equal(json_is_null(value) ? "" : json_string_value(value), text);
        assert_string_equal(cell ? cell : text, text);
    } else {
        json_t *list = column->list ? column->list(job) : NULL;
        char *printed = json_dumps(value, JSON_REAL_PRECISION(6)),
             *wanted = json_dumps(list, JSON_REAL_PRECISION(6));
        assert_string_equal(printed ? printed : "", wanted ? wanted : "");
        free(printed);
        free(wanted);
        json_decref(list);
    }
    free(cell);
}

static void check_gauge(const struct job_column *column, const struct job *job, const char *text)
{
    char *start = string_format("\n%s{job_id=\"7\"", column->gauge);
    assert_contains(text, start);
    assert_near(strtod(strchr(strstr(text, start), '}') + 1, NULL),
                fmax(column->scale, 1) * column->number(job), 1e-6);
    free(start);
}

static void every_column_reaches_its_formats(void **state)
{
    (void)state;
    save((struct part){ "7",
                        { .is_rank = true },
                        .ghz = 1,
                        .mpi_s = 1,
                        .has_mpi = true,
                        .allocated = 3,
                        .megabytes = 100,
                        .status = 4 });
    struct site site = review();
    char *table = shown(&site, render_site_table, true), *csv = shown(&site, render_site_csv, true);
    char *json = shown(&site, render_site_json, true),
         *gauges = shown(&site, render_site_prometheus, true);
    json_t *document = json_loads(json, 0, NULL);
    const char *headings = strstr(table, "\nJOB "), *line = strstr(headings, "\n7 ");

    for (const struct job_column *column = job_columns; column->key; column++) {
        assert_int_equal(!!column->number + !!column->text + !!column->list, 1);
        check_data(column, site.jobs.at, json_array_get(json_object_get(document, "jobs"), 0), csv);
        if (column->gauge)
            check_gauge(column, site.jobs.at, gauges);
        if (!column->heading)
            continue;
        char *cell = job_cell(column, site.jobs.at);
        assert_contains(headings, column->heading);
        const char *under = line + (strstr(headings, column->heading) - headings);
        if (!column->is_left_aligned && !column->list)
            under += (ptrdiff_t)strlen(column->heading) - (ptrdiff_t)strlen(cell);
        assert_memory_equal(under, cell, strlen(cell));
        free(cell);
    }
    assert_contains(
        csv,
        "scope,job,user,command,directory,start_unix_s,exit_status,complete,lacks_records,hosts,"
        "ranks,wall_s,cpu_s,used_cpus,allowed_cpus,allowed_cpus_source,unused_cpu_s,"
        "max_rss_bytes,max_rss_bound,ghz,ghz_source,gflops,flops_source,flops_bound,"
        "share_of_peak,share_of_peak_bound,mpi_share,verdicts,not_measured,peak_covers");
    json_decref(document);
    free(table);
    free(csv);
    free(json);
    free(gauges);
    site_free(&site);
}

static void every_gap_is_of_a_column_in_the_terminal(void **state)
{
    (void)state;
    for (const struct job_gap *gap = job_gaps; gap->key; gap++) {
        bool is_shown = false;
        for (const struct job_column *column = job_columns; column->key; column++)
            is_shown |= column->heading && !strcmp(column->key, gap->key);
        assert_true(is_shown);
    }
}

/* Merged, the second host would be slow beside the first. */
static void jobs_are_judged_alone_and_the_worst_come_first(void **state)
{
    (void)state;
    save((struct part){ "1", { .host = "fast" }, .ghz = 3.6 });
    save((struct part){ "2", { .host = "plain" }, .ghz = 2.5, .allocated = 2 });
    save((struct part){ "3", { .host = "fast" }, .ghz = 3.6, .status = 9 });
    save((struct part){ "4", { .host = "slow" }, .ghz = 1.2 });
    save((struct part){ "5", { .host = "fast" }, .ghz = 3.6, .allocated = 16 });
    struct site site = review();
    assert_int_equal(site.jobs.count, 5);
    for (size_t i = 0; i < site.jobs.count; i++) {
        struct verdict_codes codes = job_verdicts(&site.jobs.at[i]);
        assert_int_equal(strtol(site.jobs.at[i].id, NULL, 10), 5 - i);
        assert_int_equal(codes.count, i < 2);
        if (codes.count)
            assert_string_equal(codes.at[0], i ? "low-clock" : "few-cpus");
    }
    assert_shows(&site, render_site_prometheus,
                 "tacho_job_verdict{job_id=\"4\",user=\"60001\",code=\"low-clock\"} 1\n");
    site_free(&site);
}

static void the_topmost_processes_give_the_status(void **state)
{
    (void)state;
    save((struct part){ "child", { .pid = 10 }, .seconds = 2 });
    save((struct part){ "child", { .pid = 11, .start_s = 0.1 }, .parent = 10, .status = 1 });
    save((struct part){ "steps", { .pid = 10 }, .status = 2 });
    save((struct part){ "steps", { .pid = 11, .start_s = 2 }, .status = 3 });
    save((struct part){ "steps", { .pid = 12, .start_s = 4 }, .status = 0 });
    save((struct part){ "killed", { .pid = 10 }, .megabytes = 5 });
    save((struct part){ "killed", { .pid = 11, .was_killed = true }, .cpu = 1 });
    struct site site = review();
    assert_int_equal(job_named(&site, "child")->exit_status, 0);
    assert_int_equal(job_named(&site, "steps")->exit_status, 3);
    assert_null(finding_of(job_named(&site, "steps")->findings, "mixed-runs"));
    assert_int_equal(job_named(&site, "killed")->exit_status, -1);
    assert_near(job_named(&site, "killed")->allowed_cpus, 2, 0);
    assert_shows(&site, render_site_table, "n/a in EXIT: a process was killed");
    assert_shows(&site, render_site_table, ">=5.0M");
    char *metrics = shown(&site, render_site_prometheus, false);
    assert_contains(metrics, "bytes{job_id=\"killed\",user=\"60001\",bound=\"lower\"} 5242880\n");
    assert_int_equal(occurrences(metrics, "\ntacho_job_exit_status{"), 2);
    assert_null(strstr(metrics, "mpi_ratio"));
    free(metrics);
    site_free(&site);
}

static void a_launcher_with_mpi_does_not_make_its_ranks_use_it(void **state)
{
    (void)state;
    save((struct part){ "1", { .pid = 10, .program = "srun" }, .has_mpi = true });
    save((struct part){ "1", { .pid = 11, .is_rank = true }, .cpu = 1 });
    struct site site = review();
    assert_false(site.jobs.at->uses_mpi);
    site_free(&site);
}

static void only_processes_that_ran_together_add_their_memory(void **state)
{
    (void)state;
    save((struct part){ "1", { .pid = 10 }, .seconds = 5, .megabytes = 10 });
    save((struct part){ "1", { .pid = 11, .start_s = 1 }, .megabytes = 300 });
    save((struct part){ "1", { .pid = 12, .start_s = 3 }, .megabytes = 200 });
    struct site site = review();
    assert_near(site.jobs.at->max_rss_bytes, 310.0 * MB, 0);
    site_free(&site);
}

static void two_users_never_share_a_row(void **state)
{
    (void)state;
    save((struct part){ "1", { .pid = 10 }, .user = USER });
    save((struct part){ "1", { .pid = 11 }, .user = USER + 1 });
    struct site site = review();
    assert_int_equal(site.jobs.count, 2);
    site_free(&site);
}

static void a_damaged_file_marks_only_its_own_job(void **state)
{
    (void)state;
    save((struct part){ .job = "1" });
    save((struct part){ .job = "2" });
    write_file("2/node.7.tacho", "", 0);
    write_file("stray.tacho", "junk", 4);
    struct site site = review();
    assert_int_equal(site.jobs.count, 2);
    assert_int_equal(site.unusable_files, 2);
    assert_false(job_lacks_records(job_named(&site, "1")));
    assert_true(job_lacks_records(job_named(&site, "2")));
    assert_shows(&site, render_site_table, "./2/node.7.tacho is left out: it is empty.");
    assert_shows(&site, render_site_table, ">=40.0");
    assert_shows(&site, render_site_json, "\"flops_bound\": \"lower\"");
    assert_shows(&site, render_site_csv, ",counters,lower,");
    assert_shows(&site, render_site_prometheus,
                 "\"2\",user=\"60001\",source=\"counters\",bound=\"lower\"} 40000000000\n");
    site_free(&site);
}

static void assert_damage(const char *job, bool lacks_records, size_t unusable_files)
{
    struct site site = review_of(job);
    assert_int_equal(site.jobs.count, 1);
    assert_int_equal(job_lacks_records(site.jobs.at), lacks_records);
    assert_int_equal(site.unusable_files, unusable_files);
    site_free(&site);
}

static void a_chosen_job_gets_no_other_jobs_damage(void **state)
{
    (void)state;
    save((struct part){ .job = "1" });
    save((struct part){ .job = "2", .process.pid = 200 });
    write_file("2/empty.tacho", "", 0);
    assert_damage("1", false, 0);
    assert_damage("2", true, 1);
    assert_int_equal(rename("1/node.100.tacho", "2/node.100.tacho"), 0);
    assert_damage("1", false, 1);
}

static void a_damaged_file_goes_to_the_job_that_its_header_names(void **state)
{
    struct build_options options = build_defaults();
    struct report report;
    (void)state;
    save((struct part){ .job = "1" });
    save((struct part){ .job = "2", .process.pid = 200 });
    assert_int_equal(truncate("2/node.200.tacho", RECORD_HEADER_BYTES), 0);
    assert_int_equal(rename("2/node.200.tacho", "1/node.200.tacho"), 0);
    assert_damage(NULL, false, 1);
    assert_damage("1", false, 0);
    save((struct part){ .job = "2", .process.pid = 201 });
    assert_damage("2", true, 1);

    options.only_run = "1";
    assert_int_equal(try_report(&report, options), BUILT);
    assert_null(finding_of(report.findings, "damaged-record"));
    report_free(&report);
}

static void a_job_that_lacks_a_rank_lacks_records(void **state)
{
    (void)state;
    save((struct part){ .job = "1", .process = { .is_rank = true, .rank = 1 } });
    assert_damage(NULL, true, 0);
}

/* A killed process leaves no checksum, so some damage gets as far as the rows. */
static void unnoticed_damage_leaves_the_other_job_whole(void **state)
{
    static render_site_fn *const renderers[] = { render_site_table, render_site_json,
                                                 render_site_csv, render_site_prometheus };
    enum { ROUNDS = 200, FLIPS = 12 };
    size_t rows = 0;
    (void)state;
    save((struct part){ .job = "whole" });
    for (int round = 0; round < ROUNDS; round++) {
        struct synthetic record = synthetic_begin(
            (struct synthetic_process){ .was_killed = true, .flops = FLOPS_COUNTERS });
        synthetic_thread(&record, "solver", 0, 0);
        synthetic_work(&record, (struct synthetic_work){ .seconds = 0.1, .ghz = 1, .gflops = 1 });
        size_t size = synthetic_end(&record);
        for (int flip = 0; flip < FLIPS; flip++)
            ((uint8_t *)record.header)[random_below(RECORD_HEADER_BYTES)] ^= 1 + random_below(255);
        write_file("flipped.tacho", record.header, size);
        free(record.header);
        struct site site = review();
        rows += site.jobs.count - 1;
        assert_int_equal(site.jobs.count + site.unusable_files, 2);
        assert_near(row_mflops(&job_named(&site, "whole")->row), 40e3, 0.01);
        for (size_t i = 0; i < COUNT_OF(renderers); i++)
            free(shown(&site, renderers[i], round % 2));
        site_free(&site);
    }
    assert_true(rows > ROUNDS / 10);
}

static void many_jobs_fit_a_screen_and_a_bounded_number_of_series(void **state)
{
    enum { JOBS = 1003 };
    (void)state;
    for (int i = 0; i < JOBS; i++) {
        char id[48];
        snprintf(id, sizeof id, "%d.a-pbs-server.with-a-long-name.example", i);
        save((struct part){
            id,
            { .program = "a_solver_with_a_long_name", .start_s = i, .interval_s = 0.1 },
            .ghz = 1.2,
            .allocated = 1024,
            .user = 4000000000U,
            .megabytes = 999 });
    }
    struct site site = review();
    char *table = shown(&site, render_site_table, false),
         *all = shown(&site, render_site_table, true);
    char *metrics = shown(&site, render_site_prometheus, false),
         *all_metrics = shown(&site, render_site_prometheus, true);
    assert_in_range(occurrences(table, "\n"), 20, 30);
    for (const char *line = table; *line; line = strchr(line, '\n') + 1)
        assert_in_range(strcspn(line, "\n"), 0, 100);
    assert_int_equal(occurrences(all, "low-clock,few-cpus\n"), JOBS);
    assert_int_equal(occurrences(metrics, "\ntacho_job_info{"), 1000);
    assert_contains(metrics, "\ntacho_site_omitted_jobs 3\n");
    assert_null(strstr(metrics, "job_id=\"2.a"));
    assert_int_equal(occurrences(all_metrics, "\ntacho_job_info{"), JOBS);
    free(table);
    free(all);
    free(metrics);
    free(all_metrics);
    site_free(&site);
}

static void labels_are_escaped_bounded_and_unique(void **state)
{
    char *text = NULL, *stem = string_format("%054dé%020d", 0, 0);
    char *first = string_format("%sa", stem), *second = string_format("%sb", stem);
    const char *const values[] = { "a\"b\\c\nd\xff", first, second, first, "" };
    size_t size = 0;
    struct gauge gauge = { must_exist(open_memstream(&text, &size)), "g", "Help.", NULL };
    (void)state;

    gauge_single(gauge.out, "unmeasured", "Help.", (struct labels){ 0 }, NAN);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        gauge_add(&gauge, (struct labels){ { { "l", values[i] } } }, (double)i);
    gauge_end(&gauge);
    assert_int_equal(fclose(gauge.out), 0);

    assert_ptr_equal(
        strstr(text, "# HELP g Help.\n# TYPE g gauge\ng{l=\"a\\\"b\\\\c\\\\x0ad\\\\xff\"} 0\n"),
        text);
    assert_int_equal(occurrences(text, "000-"), 2);
    assert_null(strstr(text, "} 3\n"));
    assert_contains(text, "} 2\ng 4\n");
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        assert_in_range(strcspn(line, "\n"), 1, LABEL_BYTES + strlen("g{l=\"\"} 1"));
    free(text);
    free(stem);
    free(first);
    free(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_row_sums_ranks_and_hosts),
        UNIT_TEST(every_column_reaches_its_formats),
        UNIT_TEST(every_gap_is_of_a_column_in_the_terminal),
        UNIT_TEST(jobs_are_judged_alone_and_the_worst_come_first),
        UNIT_TEST(the_topmost_processes_give_the_status),
        UNIT_TEST(a_launcher_with_mpi_does_not_make_its_ranks_use_it),
        UNIT_TEST(only_processes_that_ran_together_add_their_memory),
        UNIT_TEST(two_users_never_share_a_row),
        UNIT_TEST(a_damaged_file_marks_only_its_own_job),
        UNIT_TEST(a_chosen_job_gets_no_other_jobs_damage),
        UNIT_TEST(a_damaged_file_goes_to_the_job_that_its_header_names),
        UNIT_TEST(a_job_that_lacks_a_rank_lacks_records),
        UNIT_TEST(unnoticed_damage_leaves_the_other_job_whole),
        UNIT_TEST(many_jobs_fit_a_screen_and_a_bounded_number_of_series),
        UNIT_TEST(labels_are_escaped_bounded_and_unique),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
