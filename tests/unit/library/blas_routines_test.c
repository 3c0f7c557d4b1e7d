#include "regions/blas_routines.h"
#include "unit.h"

enum { ROUNDS = 200 };

static double flops_of(const char *text, uint64_t m, uint64_t n, uint64_t k, bool on_left)
{
    struct blas_name name = blas_parse_name(text);
    assert_non_null(name.routine);
    return (double)blas_flops(name, (struct blas_shape){ m, n, k, .on_left = on_left });
}

static void every_spelling_is_the_same_routine(void **state)
{
    static const char *const prefixes[] = { "", "cblas_", "scipy_", "scipy_cblas_" };
    static const char *const stems[] = { "gemm", "GEMM", "trsm", "syr2k", "gemv", "gemm3m" };
    static const char *const suffixes[] = { "", "_", "64_", "_64", "_64_" };
    (void)state;
    for (int round = 0; round < 10 * ROUNDS; round++) {
        const char *prefix = prefixes[random_below(COUNT_OF(prefixes))];
        const char *stem = stems[random_below(COUNT_OF(stems))];
        const char *suffix = suffixes[random_below(COUNT_OF(suffixes))];
        uint32_t type = random_below(8);
        char text[64];
        snprintf(text, sizeof text, "%s%c%s%s", prefix, "sdczSDCZ"[type], stem, suffix);
        struct blas_name name = blas_parse_name(text);
        assert_true(name.routine && !strcasecmp(name.routine->stem, stem));
        assert_int_equal(name.element_bytes, ((int[]){ 4, 8, 8, 16 })[type % 4]);
        assert_int_equal(name.is_complex, type % 4 >= 2);
        assert_int_equal(name.is_cblas, strstr(prefix, "cblas") != NULL);
        assert_int_equal(name.is_bare, !*prefix && !*suffix);
        assert_true(blas_name_may_begin(text));
    }
}

static void other_names_are_no_routine(void **state)
{
    static const char *const others[] = {
        "",          "d",           "d_",        "d64_",         "cblas_",
        "gemm_",     "xgemm_",      "dgem_",     "dgemmm_",      "dgemm_kernel",
        "my_dgemm_", "cblas_dgesv", "dgetrf2_",  "dgemm_nn",     "dgetrf_single",
        "dgesvd_",   "dgelsd_",     "dgemm_32_", "LAPACKE_dgesv"
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (blas_parse_name(others[i]).routine)
            fail_msg("\"%s\" was taken for a routine", others[i]);
}

static void products_and_solves_have_their_textbook_counts(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t m = random_below(5000), n = random_below(5000), k = random_below(5000);
        assert_near(flops_of("dgemm_", m, n, k, false), 2.0 * m * n * k, 0);
        assert_near(flops_of("zgemm_", m, n, k, false), 8.0 * m * n * k, 0);
        assert_near(flops_of("zgemm3m_", m, n, k, false), 6.0 * m * n * k, 0);
        assert_near(flops_of("dgemmtr_", 0, n, k, false), 1.0 * k * n * (n + 1), 0);
        assert_near(flops_of("sgemv_", m, n, 0, false), 2.0 * m * n, 0);
        assert_near(flops_of("dsymm_", m, n, 0, true), 2.0 * m * m * n, 0);
        assert_near(flops_of("dtrsm_", m, n, 0, true), 1.0 * m * m * n, 0);
        assert_near(flops_of("dtrsm_", m, n, 0, false), 1.0 * m * n * n, 0);
        assert_near(flops_of("dsyrk_", 0, n, k, false), 1.0 * k * n * (n + 1), 0);
    }
    /* LINPACK's count, up to a matrix of 32 TB. */
    for (uint64_t n = 1000; n <= 2048000; n *= 2)
        assert_near(flops_of("dgesv_", n, n, 1, false), 2.0 / 3 * n * n * n + 2.0 * n * n, 1e-8);
}

/* Each sum adds up the steps of the unblocked algorithm; the formulas keep the leading terms. */
static void factorisations_agree_with_their_loops(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t m = 1000 + random_below(4000), n = 1000 + random_below(4000);
        uint64_t steps = m < n ? m : n, k = 1 + random_below((uint32_t)steps);
        double lu = 0, qr = 0, cholesky = 0, forming_q = 0, applying_q = 0;
        for (uint64_t j = 0; j < steps; j++) {
            lu += (m - j - 1) * (1 + 2.0 * (n - j - 1));
            qr += 4.0 * (m - j) * (n - j);
            forming_q += j < k ? 4.0 * (m - j) * (n - j) : 0;
            applying_q += j < k ? 4.0 * (m - j) * n : 0;
        }
        for (uint64_t j = 0; j < n; j++)
            cholesky += (n - j) * (2.0 * j + 1);
        assert_near(flops_of("dgetrf_", m, n, 0, false), lu, 0.005);
        assert_near(flops_of("dgeqrf_", m, n, 0, false), qr, 0.005);
        assert_near(flops_of("dpotrf_", n, n, 0, false), cholesky, 0.005);
        assert_near(flops_of("dorgqr_", m, n, k, false), forming_q, 0.005);
        assert_near(flops_of("dormqr_", m, n, k, true), applying_q, 0.005);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_spelling_is_the_same_routine),
        UNIT_TEST(other_names_are_no_routine),
        UNIT_TEST(products_and_solves_have_their_textbook_counts),
        UNIT_TEST(factorisations_agree_with_their_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
