/* The reader trusts nothing. */
#include "read/parser.h"
#include "relayout.h"
#include "render/formats.h"
#include "unit.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct synthetic_work work = { .seconds = 0.03, .ghz = 3, .code = CODE_VECTOR };

static struct layout layout; /* of the present group of tests */

static struct synthetic small_record(struct synthetic_process process)
{
    struct synthetic record = synthetic_begin(process);
    struct synthetic_work with_stacks = work;
    synthetic_note(&record, NOTE_SYMBOL_WANTED, 0, "solve", "");
    synthetic_thread(&record, "main", 0, 0);
    synthetic_call(&record, "dgemm_", 1e9, work);
    synthetic_thread(&record, "worker", 1, 0);
    with_stacks.callers = layout.is_version_1 ? NULL : "main;solve";
    synthetic_work(&record, with_stacks);
    relayout(&record, layout);
    return record;
}

/* The copy is exactly as long, so that a sanitizer sees a read past its end. */
static const char *problem_with(const void *bytes, size_t size)
{
    struct recording recording;
    const char *problem =
        parse_recording(memcpy(allocate(size, 1), bytes, size), size, 0, &recording);
    recording_free(&recording);
    return problem;
}

static void every_truncation_is_found(void **state)
{
    (void)state;
    for (int was_killed = 0; was_killed <= 1; was_killed++) {
        struct synthetic record = small_record(
            (struct synthetic_process){ .flops = FLOPS_COUNTERS, .was_killed = was_killed });
        size_t size = synthetic_end(&record);
        char path[] = "cut.tacho";
        assert_null(problem_with(record.header, size));
        write_file(path, record.header, size);
        while (size--) {
            struct recording recording;
            const char *wanted = size ? "truncated" : "empty";
            assert_int_equal(truncate(path, (off_t)size), 0);
            assert_contains(input_read(&(struct input){ .path = path }, &recording), wanted);
            assert_contains(problem_with(record.header, size), wanted);
            recording_free(&recording);
        }
        free(record.header);
    }
}

static void every_flipped_bit_of_a_finished_record_is_found(void **state)
{
    struct synthetic record = small_record((struct synthetic_process){ .flops = FLOPS_COUNTERS });
    size_t size = synthetic_end(&record);
    uint8_t *bytes = (uint8_t *)record.header;
    (void)state;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        if (!problem_with(bytes, size))
            fail_msg("bit %zu of byte %zu was flipped unnoticed", bit % 8, bit / 8);
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    free(bytes);
}

/* A killed process leaves no checksum, so some damage gets as far as the renderers. */
static void a_damaged_unfinished_record_is_named_or_reported(void **state)
{
    enum { ROUNDS = 400 };
    int reported = 0;
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct synthetic record = small_record((struct synthetic_process){
            .flops = round % 2 ? FLOPS_COUNTERS : FLOPS_BLAS, .was_killed = true });
        struct build_options options = build_defaults();
        struct report report;
        size_t size = synthetic_end(&record);
        for (int flip = 0; flip < 6; flip++)
            ((uint8_t *)record.header)[random_below((uint32_t)size)] ^= 1 + random_below(255);
        write_file("flipped.tacho", record.header, size);
        free(record.header);
        options.with_timeline = true;
        if (try_report(&report, options) == BUILT) {
            reported++;
            for (enum format format = 0; format < FORMATS; format++)
                if (report_formats[format].render &&
                    (format != FORMAT_FOLDED || stacks_cpu_s(&report.stacks) > 0))
                    free(rendered(&report, format_names[format]));
        } else {
            assert_contains(finding_of(report.findings, "damaged-record"), "flipped.tacho");
        }
        report_free(&report);
    }
    assert_in_range(reported, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void an_extreme_value_in_any_field_leaves_the_other_file_reported(void **state)
{
    static const uint32_t extremes[] = { 0, INT32_MAX, UINT32_MAX };
    struct synthetic good = small_record((struct synthetic_process){ .host = "good" });
    struct synthetic bad = small_record((struct synthetic_process){ .was_killed = true });
    size_t size = synthetic_end(&bad);
    uint32_t *words = (uint32_t *)bad.header;
    (void)state;
    synthetic_save(&good, ".");
    for (size_t i = 0; i < size / sizeof *words * COUNT_OF(extremes); i++) {
        uint32_t *word = &words[i / COUNT_OF(extremes)], original = *word;
        *word = extremes[i % COUNT_OF(extremes)];
        write_file("bad.tacho", words, size);
        *word = original;
        struct report report = whole_report();
        assert_int_equal(report.processes.count,
                         finding_of(report.findings, "damaged-record") ? 1 : 2);
        free(rendered(&report, "table"));
        report_free(&report);
    }
    free(words);
}

static void damaged_files_are_named_and_the_rest_reported(void **state)
{
    struct synthetic good = small_record((struct synthetic_process){ .pid = 7 });
    struct synthetic bad = small_record((struct synthetic_process){ .pid = 9 });
    size_t size = synthetic_end(&bad);
    (void)state;
    synthetic_save(&good, ".");
    write_file("cut.tacho", bad.header, size / 2);
    write_file("empty.tacho", "", 0);
    write_file("foreign.tacho", "#!/bin/sh\n", 10);
    write_file("notes.txt", "no record", 9);
    bad.header->pid++;
    write_file("changed.tacho", bad.header, size);
    bad.header->version = RECORD_VERSION + 1;
    write_file("newer.tacho", bad.header, size);
    free(bad.header);
    assert_int_equal(mkfifo("pipe.tacho", 0600) | symlink("node.7.tacho", "link.tacho"), 0);

    struct report report = whole_report();
    char *json = rendered(&report, "json");
    assert_contains(json, "cut.tacho is left out: it is truncated");
    assert_contains(json, "empty.tacho is left out: it is empty");
    assert_contains(json, "foreign.tacho is left out: it is not a tacho record");
    assert_contains(json, "changed.tacho is left out: its checksum");
    assert_contains(json, "newer.tacho is left out: a newer tacho");
    assert_contains(json, "pipe.tacho is left out: it is not a regular file");
    assert_contains(json, "link.tacho is left out: it is a symbolic link");
    assert_null(strstr(json, "notes.txt"));
    assert_int_equal(report.processes.count, 1);
    assert_near(report.total.tally.cpu_s, 0.06, 1e-6);
    assert_near(report.total.tally.flops, 1e9, 1e-6);
    free(json);
    report_free(&report);
}

static void a_copy_of_a_record_counts_once(void **state)
{
    struct synthetic record = small_record((struct synthetic_process){ .was_killed = true });
    (void)state;
    write_file("copy.tacho", record.header, synthetic_end(&record));
    struct report report = save_and_report(&record);
    assert_int_equal(report.processes.count, 1);
    assert_contains(finding_of(report.findings, "incomplete"),
                    "1 of 1 process (pid 100) was killed");
    report_free(&report);
}

static void a_listed_call_without_its_credit_makes_no_row_of_zeros(void **state)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .was_killed = true });
    (void)state;
    synthetic_thread(&record, "main", 0, 0);
    struct record_block *region = (void *)((char *)record.header + record.header->used);
    synthetic_call(&record, "solve", 0, work);
    struct record_block *credit = (void *)((char *)region + region->size);
    assert_int_equal(credit->type, BLOCK_CREDIT);
    memset(credit, 0, credit->size);
    struct report report = save_and_report(&record);
    assert_int_equal(report.regions.count, 0);
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_truncation_is_found),
        UNIT_TEST(every_flipped_bit_of_a_finished_record_is_found),
        UNIT_TEST(a_damaged_unfinished_record_is_named_or_reported),
        UNIT_TEST(an_extreme_value_in_any_field_leaves_the_other_file_reported),
        UNIT_TEST(damaged_files_are_named_and_the_rest_reported),
        UNIT_TEST(a_copy_of_a_record_counts_once),
        UNIT_TEST(a_listed_call_without_its_credit_makes_no_row_of_zeros),
    };
    int failed = cmocka_run_group_tests_name("the present version", tests, NULL, NULL);
    layout.is_version_1 = true;
    return failed + cmocka_run_group_tests_name("version 1", tests, NULL, NULL);
}
