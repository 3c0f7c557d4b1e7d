/* However a run is cut up, its parts add up to what was recorded. */
#include "unit.h"

enum { ROUNDS = 60, PROCESSES = 3 };

static const double rounding = 1e-6;

static struct synthetic_work random_work(void)
{
    enum code_kind code = random_below(CODE_KINDS);
    return (struct synthetic_work){
        .seconds = random_between(0.001, 0.4),
        .ghz = random_between(1, 4),
        .gflops = code == CODE_VECTOR ? random_between(1, 40) : 0,
        .code = code,
        .waiting = random_below(4) ? 0 : random_between(0, 0.9),
        .helps_blas_call = random_below(2),
    };
}

static void add_random_thread(struct synthetic *record, uint32_t cpu, struct tally *truth)
{
    bool uses_blas = record->process.flops == FLOPS_BLAS;
    synthetic_thread(record, "worker", cpu, cpu ? random_between(0, 0.5) : 0);
    for (uint32_t steps = 1 + random_below(5); steps; steps--) {
        struct synthetic_work work = random_work();
        double cpu_s = work.seconds * (1 - work.waiting);
        double call_flops = uses_blas && !cpu ? random_between(1e8, 1e10) : 0;
        if (!random_below(4))
            synthetic_sleep(record, random_between(0, 0.3));
        if (cpu)
            synthetic_work(record, work);
        else
            synthetic_call(record, "step", call_flops, work);
        truth->cpu_s += cpu_s;
        truth->flops += call_flops + cpu_s * work.gflops * 1e9;
    }
    /* The last calls of a killed thread come after its last reading. */
    if (record->process.was_killed && !cpu && uses_blas) {
        struct record_thread at_last_reading = *record->thread;
        synthetic_call(record, "step", 1e9, (struct synthetic_work){ .seconds = 0.005 });
        *record->thread = at_last_reading;
        truth->cpu_s += 0.005;
        truth->flops += 1e9;
    }
}

static struct tally save_random_run(void)
{
    struct tally truth = { 0 };
    enum flops_mode flops = random_below(2) ? FLOPS_BLAS : FLOPS_COUNTERS;
    for (uint32_t i = 0; i < PROCESSES; i++) {
        struct synthetic record = synthetic_begin((struct synthetic_process){
            .host = i ? "shared" : "alone",
            .pid = 100 * (i + 1),
            .nominal_ghz = random_between(2, 3),
            .start_s = i ? random_between(0, 0.3) : 0,
            .flops = flops,
            .was_killed = !random_below(3),
        });
        for (uint32_t cpu = 0, threads = 1 + random_below(4); cpu < threads; cpu++)
            add_random_thread(&record, cpu, &truth);
        synthetic_save(&record, ".");
    }
    return truth;
}

#define assert_same_work(sum, truth)                    \
    (assert_near((sum).cpu_s, (truth).cpu_s, rounding), \
     assert_near((sum).flops, (truth).flops, rounding))

static struct track_bin sum_of(const struct track *track)
{
    struct track_bin sum = { 0 };
    for (size_t i = 0; i < track->bin_count; i++)
        track_bin_add(&sum, &track->bins[i]);
    return sum;
}

static void assert_tracks_add_up(const struct report *report)
{
    list_each (track, report->tracks.list) {
        const struct process_report *process = report_process_of(report, track->thread);
        struct tally wanted = { 0 };
        list_each (thread, report->threads) {
            bool is_inside =
                track->kind == TRACK_OF_THREAD
                    ? thread == &report->threads.at[track->thread]
                    : !strcmp(report->processes.at[thread->process].host, process->host);
            if (track->kind == TRACK_OF_PROCESS)
                is_inside = &report->processes.at[thread->process] == process;
            if (track->kind == TRACK_OF_RUN || (is_inside && thread->is_busy))
                tally_add(&wanted, &thread->row.tally, 1);
        }
        assert_same_work(sum_of(track), wanted);
    }
}

static void assert_parts_add_up(const struct report *report)
{
    struct tally threads = { 0 }, phases = { 0 }, phase_threads = { 0 }, bins = { 0 };
    double reached_s = report->window.start_s;

    list_each (thread, report->threads)
        tally_add(&threads, &thread->row.tally, 1);
    list_each (phase, report->phases) {
        assert_near(phase->window.start_s, reached_s, 0);
        reached_s = phase->window.end_s;
        tally_add(&phases, &phase->row.tally, 1);
        thread_rows rows = report_phase_threads(report, phase);
        list_each (thread, rows)
            tally_add(&phase_threads, &thread->row.tally, 1);
        free(rows.at);
    }
    for (size_t i = 0; i < REPORT_BINS; i++)
        tally_add(&bins, &report->bins[i], 1);
    assert_near(reached_s, report->window.end_s, 0);
    assert_same_work(threads, report->total.tally);
    assert_same_work(phases, report->total.tally);
    assert_same_work(phase_threads, report->total.tally);
    assert_same_work(bins, report->total.tally);
    assert_tracks_add_up(report);
}

static void threads_phases_and_bins_add_up_to_the_run(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct tally truth = save_random_run();
        struct report report = whole_report();
        assert_null(finding_of(report.findings, "damaged-record"));
        assert_same_work(report.total.tally, truth);
        assert_parts_add_up(&report);
        report_free(&report);
    }
}

static void adjoining_windows_add_up_to_the_run(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct tally truth = save_random_run(), sum = { 0 };
        struct report report = whole_report();
        double cuts[] = { 0, report.window.end_s, random_between(0, report.window.end_s),
                          report.threads.at[0].life.end_s };
        report_free(&report);
        sort_numbers(cuts, COUNT_OF(cuts));
        for (size_t i = 1; i < COUNT_OF(cuts); i++) {
            struct build_options options = build_defaults();
            options.window = (struct window){ cuts[i - 1], cuts[i] };
            options.with_timeline = true;
            if (try_report(&report, options) == BUILT) {
                assert_parts_add_up(&report);
                tally_add(&sum, &report.total.tally, 1);
            }
            report_free(&report);
        }
        assert_same_work(sum, truth);
    }
}

static void a_clock_is_cycles_over_time_and_no_mean_of_clocks(void **state)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ 0 });
    (void)state;
    synthetic_thread(&record, "long", 0, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = 3, .ghz = 3 });
    synthetic_thread(&record, "short", 1, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .ghz = 1 });
    struct report whole = save_and_report(&record), late = report_of_window(1, 2);
    assert_near(tally_ghz(&whole.total.tally), 2.5, rounding);
    assert_near(tally_ghz(&late.total.tally), 3, rounding);
    assert_true(isnan(row_mflops(&whole.total)));
    assert_non_null(finding_of(whole.findings, "no-flops"));
    report_free(&whole);
    report_free(&late);
}

static void user_cycles_of_a_brief_thread_give_no_clock(void **state)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .flops = FLOPS_COUNTERS });
    struct record_event *cycles = (void *)((char *)record.header + record.header->header_size);
    (void)state;
    cycles[0].counts_kernel = false;
    cycles[1].role = ROLE_EXTRA; /* no reference cycles */
    for (uint32_t cpu = 0; cpu < 2; cpu++) {
        synthetic_thread(&record, "worker", cpu, 0);
        synthetic_work(&record, (struct synthetic_work){ .seconds = cpu ? 2e-4 : 1, .ghz = 3 });
        record.thread->reading[READING_USER_NS] = record.thread->reading[READING_CPU_NS];
        record.thread->reading[READING_USER_CYCLES] = record.thread->reading[READING_EVENTS];
    }
    synthetic_save(&record, ".");
    struct report report = report_of_window(0, 1);
    assert_near(tally_ghz(&report.threads.at[0].row.tally), 3, rounding);
    assert_true(isnan(tally_ghz(&report.threads.at[1].row.tally)));
    report_free(&report);
}

/* As in a long run, each sample after the first second stands for a hundred that were taken. */
static void save_thinned_run(void)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .flops = FLOPS_COUNTERS });
    struct synthetic_work early = { .seconds = 1, .ghz = 3 };
    struct synthetic_work late = { .seconds = 0.01, .ghz = 3, .gflops = 6, .code = CODE_VECTOR };
    struct synthetic_work dropped = late;
    dropped.seconds = 0.99;
    dropped.is_unsampled = true;
    synthetic_library(&record, "/lib/libearly.so", early.code);
    synthetic_library(&record, "/lib/liblate.so", late.code);
    synthetic_thread(&record, "solver", 0, 0);
    synthetic_work(&record, early);
    for (int kept = 0; kept <= 4; kept++) {
        synthetic_work(&record, dropped);
        record.thread->samples += 99;
        if (kept < 4)
            synthetic_work(&record, late);
    }
    synthetic_save(&record, ".");
}

static void a_thinned_run_has_all_its_work_and_only_the_samples_that_it_kept(void **state)
{
    (void)state;
    save_thinned_run();
    struct report report = whole_report(), end = report_of_window(1, 6);
    const struct hot_function *late = report.functions.at;
    assert_near(report.total.tally.samples, 104, rounding);
    assert_near(report.total.tally.cpu_s, 5.99, rounding);
    assert_near(report.total.tally.flops, 4.99 * 6e9, rounding);
    assert_string_equal(late->module, "liblate.so");
    assert_near(late->share, 0.8, rounding);
    assert_near(late->row.tally.samples, 4, rounding);
    assert_false(code_is_timed(&late->row));
    assert_near(end.total.tally.samples, 4, 0.001);
    assert_near(row_mflops(&end.total), 6000, rounding);
    assert_non_null(report.advice);
    assert_null(end.advice);
    report_free(&report);
    report_free(&end);
}

static void a_packed_tally_loses_nothing(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct tally tally = { .flops_source = (unsigned short)random_below(FLOPS_GIVEN),
                               .has_mpi = random_below(2) };
        double *sums[] = { &tally.cpu_s, &tally.flops, &tally.kind_s[CODE_SPIN], &tally.samples };
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            *sums[i] = random_below(2) ? random_between(0, 1e9) : 0;
        struct packed_tally *packed = tally_pack(&tally);
        struct tally copy = tally_unpack(packed);
        assert_memory_equal(&copy, &tally, offsetof(struct tally, has_mpi) + sizeof tally.has_mpi);
        free(packed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(threads_phases_and_bins_add_up_to_the_run),
        UNIT_TEST(adjoining_windows_add_up_to_the_run),
        UNIT_TEST(a_clock_is_cycles_over_time_and_no_mean_of_clocks),
        UNIT_TEST(user_cycles_of_a_brief_thread_give_no_clock),
        UNIT_TEST(a_thinned_run_has_all_its_work_and_only_the_samples_that_it_kept),
        UNIT_TEST(a_packed_tally_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
