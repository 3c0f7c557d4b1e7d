#include "unit.h"

static const struct synthetic_work solving = { .seconds = 1, .ghz = 3, .code = CODE_VECTOR };

/* A record whose first thread makes one call of this many FLOPs, from 0 to 1 s. */
static struct synthetic with_one_call(double flops)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .flops = FLOPS_BLAS });
    synthetic_thread(&record, "caller", 0, 0);
    synthetic_call(&record, "dgemm_", flops, solving);
    return record;
}

static void add_helper(struct synthetic *record, double start_s, double seconds, double waiting)
{
    struct synthetic_work helping = solving;
    helping.seconds = seconds;
    helping.waiting = waiting;
    helping.helps_blas_call = true;
    synthetic_thread(record, "helper", record->threads, start_s);
    synthetic_work(record, helping);
}

static void assert_thread_flops(struct synthetic *record, const double *wanted, size_t count)
{
    struct report report = save_and_report(record);
    assert_int_equal(report.threads.count, count);
    for (size_t i = 0; i < count; i++)
        assert_near(report.threads.at[i].row.tally.flops, wanted[i], 1e-5);
    assert_string_equal(tally_flops_source_name(&report.total.tally), "blas");
    report_free(&report);
}

static void a_call_is_shared_by_cpu_time(void **state)
{
    enum { THREADS = 6 };
    (void)state;
    for (int round = 0; round < 30; round++) {
        double flops = random_between(1e9, 1e12), shares[THREADS] = { 1 }, all_s = 1;
        struct synthetic record = with_one_call(flops);
        for (int i = 1; i < THREADS; i++) {
            double seconds = random_between(0.1, 0.7), waiting = random_between(0, 0.5);
            add_helper(&record, random_between(0, 0.3), seconds, waiting);
            all_s += shares[i] = seconds * (1 - waiting);
        }
        for (int i = 0; i < THREADS; i++)
            shares[i] *= flops / all_s;
        assert_thread_flops(&record, shares, THREADS);
    }
}

static void work_after_the_call_earns_nothing(void **state)
{
    struct synthetic record = with_one_call(6e9);
    (void)state;
    add_helper(&record, 0.5, 2, 0);
    synthetic_thread(&record, "later", 2, 1.5);
    synthetic_work(&record, solving);
    assert_thread_flops(&record, (double[]){ 4e9, 2e9, 0 }, 3);
}

static void callers_side_by_side_keep_their_own(void **state)
{
    struct synthetic record = with_one_call(6e9);
    (void)state;
    synthetic_thread(&record, "other", 1, 0);
    synthetic_call(&record, "dgemm_", 1e9, solving);
    assert_thread_flops(&record, (double[]){ 6e9, 1e9 }, 2);
}

static void short_calls_are_shared_too(void **state)
{
    struct synthetic record = with_one_call(2e9);
    struct synthetic_work short_calls = solving;
    (void)state;
    short_calls.gflops = 8;
    short_calls.in_blas_call = true;
    synthetic_work(&record, short_calls);
    add_helper(&record, 0, 2, 0);
    assert_thread_flops(&record, (double[]){ 5e9, 5e9 }, 2);
}

static void code_earns_by_the_width_of_its_vectors(void **state)
{
    struct synthetic record = with_one_call(10e9);
    (void)state;
    synthetic_library(&record, "/wide.so", CODE_VECTOR);
    synthetic_library(&record, "/scalar.so", CODE_SCALAR);
    synthetic_thread(&record, "helper", 1, 0);
    synthetic_work(&record,
                   (struct synthetic_work){
                       .seconds = 1, .ghz = 3, .code = CODE_SCALAR, .helps_blas_call = true });
    struct report report = save_and_report(&record);
    assert_int_equal(report.libraries.count, 2);
    list_each (library, report.libraries)
        assert_near(library->row.tally.flops, strcmp(library->module, "wide.so") ? 2e9 : 8e9, 1e-5);
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_call_is_shared_by_cpu_time),
        UNIT_TEST(work_after_the_call_earns_nothing),
        UNIT_TEST(callers_side_by_side_keep_their_own),
        UNIT_TEST(short_calls_are_shared_too),
        UNIT_TEST(code_earns_by_the_width_of_its_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
