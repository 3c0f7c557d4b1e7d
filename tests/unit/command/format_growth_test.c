/* Records from older and newer versions of the library are read as far as they are understood. */
#include "relayout.h"
#include "unit.h"

static const struct synthetic_work work = {
    .seconds = 0.5, .ghz = 3, .gflops = 2, .code = CODE_VECTOR
};

static struct synthetic example(enum flops_mode flops)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .flops = flops });
    synthetic_note(&record, NOTE_SYMBOL_WANTED, 0, "missing", "");
    synthetic_thread(&record, "main", 0, 0);
    synthetic_call(&record, "dgemm_", 1e9, work);
    synthetic_thread(&record, "worker", 1, 0);
    synthetic_work(&record, work);
    return record;
}

static struct report report_with(struct synthetic record, struct layout layout)
{
    relayout(&record, layout);
    return save_and_report(&record);
}

static void assert_reads_as_usual(struct synthetic record, struct layout layout)
{
    struct synthetic plain = example(record.process.flops);
    if (layout.is_version_1 || layout.lacks_last_word)
        plain.header->word_kinds[READING_SYSTEM_NS] = UINT8_MAX; /* as they lack those figures */
    synthetic_save(&plain, ".");
    struct report usual = whole_report(), report = report_with(record, layout);
    char *wanted = rendered(&usual, "json"), *json = rendered(&report, "json");
    assert_near(report.total.tally.cpu_s, 1, 1e-6);
    assert_string_equal(json, wanted);
    free(wanted);
    free(json);
    report_free(&usual);
    report_free(&report);
}

static void the_layout_does_not_change_the_report(void **state)
{
    static const struct layout layouts[] = {
        { .is_version_1 = true },
        { .extra_bytes = 64 },
        { .has_extra_word = true },
        { .lacks_last_word = true },
        { .has_unknown_blocks = true },
        { .extra_bytes = 128, .has_extra_word = true, .has_unknown_blocks = true },
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        assert_reads_as_usual(example(FLOPS_COUNTERS), layouts[i]);
        assert_reads_as_usual(example(FLOPS_BLAS), layouts[i]);
    }
}

static void the_nodes_of_stacks_may_grow(void **state)
{
    struct synthetic record = example(FLOPS_BLAS);
    (void)state;
    synthetic_work(&record, (struct synthetic_work){ .seconds = 2, .ghz = 3, .callers = "main;f" });
    struct report report = report_with(record, (struct layout){ .extra_bytes = 24 });
    char *folded = rendered(&report, "folded");
    assert_contains(folded, "main;f;generated code 2000000\n");
    assert_contains(folded, "[cut: not recorded];generated code 1000000\n");
    free(folded);
    report_free(&report);
}

static void unknown_notes_and_flags_are_ignored(void **state)
{
    struct synthetic record = example(FLOPS_COUNTERS);
    (void)state;
    record.header->limits |= 1U << 31;
    record.thread->flags |= 1U << 31;
    synthetic_note(&record, NOTE_CODES + 5, 0, "something", "new");
    assert_reads_as_usual(record, (struct layout){ 0 });
}

static void fields_that_items_lack_are_absent(void **state)
{
    struct layout layout = { .sample_fields_size = offsetof(struct record_sample, code),
                             .call_fields_size = offsetof(struct record_call, region) };
    struct report report = report_with(example(FLOPS_BLAS), layout);
    (void)state;
    assert_near(tally_ghz(&report.total.tally), 3, 1e-6);
    assert_near(report.total.tally.samples, 100, 1e-6);
    assert_true(report.total.tally.kind_s[CODE_VECTOR] == 0);
    /* The listed call is no longer marked as a BLAS call, so only the short calls count. */
    assert_near(report.total.tally.flops, 2e9, 1e-6);
    report_free(&report);
}

static void an_unknown_block_that_is_required_refuses_the_file(void **state)
{
    struct synthetic record = example(FLOPS_BLAS);
    struct report report;
    (void)state;
    relayout(&record,
             (struct layout){ .has_unknown_blocks = true, .unknown_block_flags = BLOCK_REQUIRED });
    synthetic_save(&record, ".");
    assert_int_equal(try_report(&report, build_defaults()), BUILD_NO_RECORDS);
    assert_contains(finding_of(report.findings, "damaged-record"), "a newer tacho wrote it");
    report_free(&report);
}

static void an_unknown_way_of_counting_gives_no_flops(void **state)
{
    struct synthetic record = example(FLOPS_COUNTERS);
    (void)state;
    record.header->flops_mode = FLOPS_MODES + 5;
    struct report report = report_with(record, (struct layout){ 0 });
    assert_true(isnan(tally_flops(&report.total.tally)));
    assert_contains(finding_of(report.findings, "no-flops"), "a newer tacho");
    report_free(&report);
}

static void assert_papi_advice(bool is_version_1, enum note_cause cause, const char *reason,
                               const char *advice)
{
    struct synthetic record = example(FLOPS_BLAS);
    struct record_note *note = (void *)((char *)record.header + record.header->used);
    synthetic_note(&record, NOTE_NO_PAPI, 0, "", reason);
    note->cause = cause;
    struct report report = report_with(record, (struct layout){ .is_version_1 = is_version_1 });
    assert_contains(finding_of(report.findings, "no-papi"), advice);
    report_free(&report);
}

static void advice_follows_the_cause_and_in_version_1_the_wording(void **state)
{
    (void)state;
    assert_papi_advice(false, CAUSE_UNKNOWN_CPU, "paranoid", "libpfm does not know this CPU");
    assert_papi_advice(false, NOTE_CAUSES + 5, "paranoid", "PAPI cannot be used");
    assert_papi_advice(true, 0, "paranoid", "PAPI refuses at this perf_event_paranoid level");
    assert_papi_advice(true, 0, "no default PMU", "libpfm does not know this CPU");
    assert_papi_advice(true, 0, "raise ulimit -n", "n/a: raise ulimit -n.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_layout_does_not_change_the_report),
        UNIT_TEST(the_nodes_of_stacks_may_grow),
        UNIT_TEST(unknown_notes_and_flags_are_ignored),
        UNIT_TEST(fields_that_items_lack_are_absent),
        UNIT_TEST(an_unknown_block_that_is_required_refuses_the_file),
        UNIT_TEST(an_unknown_way_of_counting_gives_no_flops),
        UNIT_TEST(advice_follows_the_cause_and_in_version_1_the_wording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
