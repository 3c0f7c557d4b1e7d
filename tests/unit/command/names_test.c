/* From symbols to the names that people write, and back. */
#include "symbols/display_name.h"
#include "symbols/name_search.h"
#include "unit.h"
#include "util/list.h"
#include "util/strings.h"

#include <string.h>

#define RELAX "_ZN4grid4Mesh5relaxEid"
#define SOLVE "_ZNK2la6SolverIdLm3EE5solveERKSt6vectorIdSaIdEEPdm"
#define LABEL "_Z5labelB5cxx11NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define HIDDEN "_ZN2la12_GLOBAL__N_14stepEj"
#define LAMBDA "_ZZ4mainENKUliE_clEi"
#define AXPY "_Z4axpyIfEvPT_PKS0_i"

static void symbols_are_shown_as_in_the_source(void **state)
{
    static const char *const cases[][2] = {
        { "smooth", "smooth" },
        { "smooth.part.0.cold", "smooth" },
        { "smooth.constprop.0.isra.0", "smooth" },
        { "smooth._omp_fn.12", "smooth" },
        { "smooth.omp_outlined_debug__", "smooth" },
        { "smooth.avx2", "smooth" },
        { "L_smooth_41__par_loop0_2_0", "smooth" },
        { "memcpy@@GLIBC_2.14", "memcpy" },
        { "smooth.default_with_a_long_ending", "smooth.default_with_a_long_ending" },
        { "runtime.mallocgc", "runtime.mallocgc" },
        { ".omp_outlined..3", ".omp_outlined..3" },
        { "__libc_start_main", "__libc_start_main" },
        { "_Znot_mangled", "_Znot_mangled" },
        { RELAX "._omp_fn.0", "grid::Mesh::relax(int, double)" },
        { SOLVE, "la::Solver<double, 3ul>::solve(std::vector<double> const&, double*, unsigned "
                 "long) const" },
        { LABEL, "label(std::string)" },
        { AXPY, "axpy<float>(float*, float const*, int)" },
        { "_ZN4grid5relax17ha9e1136064f28436E", "grid::relax" },
        { "_RNvCsjrHSEGnQ3l9_4grid5relax", "grid::relax" },
        { "_Rest", "_Rest" },
        { "__solver_MOD_sweep", "solver::sweep" },
        { "__solver.inner_MOD_sweep._omp_fn.0", "solver::sweep" },
        { "solver_mp_sweep_", "solver::sweep" },
        { "_QMsolverPsweep", "solver::sweep" },
        { "sweep_", "sweep" },
        { "sweep_._omp_fn.0", "sweep" },
        { "inner.3", "inner" },
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = display_name_of(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void expect_matches(const char *const cases[][2], size_t count, bool expected)
{
    for (size_t i = 0; i < count; i++) {
        const char *list = cases[i][1], *item;
        size_t length = name_list_next(&list, &item);
        struct name_search search = name_search_begin(item, length);
        if (*list || (name_search_match(&search, cases[i][0]) != MATCH_NONE) != expected)
            fail_msg("'%s' should be one name, and %smatch %s", cases[i][1], expected ? "" : "not ",
                     cases[i][0]);
        name_search_end(&search);
    }
}

static void a_function_is_found_however_it_is_written(void **state)
{
    static const char *const cases[][2] = {
        { RELAX, RELAX },
        { RELAX, "relax" },
        { RELAX, "::grid::Mesh::relax" },
        { RELAX, "Mesh::relax(int,double)" },
        { RELAX, "void Mesh::relax (const int sweeps, double weight)" },
        { RELAX, "grid::*" },
        { RELAX, "Mesh::re?ax" },
        { RELAX, "rel*" },
        { RELAX, "*4Mesh*" },
        { RELAX, "relax(*)" },
        { RELAX ".part.0", "relax" },
        { SOLVE, "Solver::solve" },
        { SOLVE, "Solver<double, 3>::solve" },
        { SOLVE, "Solver<double, *>::*" },
        { SOLVE, "solve(const std::vector<double> &b, double *__restrict x, std::size_t n) const" },
        { SOLVE, "solve(vector const&, double* const, unsigned long int)" },
        { SOLVE, "solve(std::vector<double, std::allocator<double> > const&, double*, size_t)" },
        { LABEL, "label(std::string text)" },
        { HIDDEN, "la::step(unsigned)" },
        { HIDDEN, "(anonymous namespace)::step" },
        { LAMBDA, "main::{lambda(int)#1}::operator()" },
        { LAMBDA, "main::*" },
        { AXPY, "axpy" },
        { AXPY, "axpy<float>" },
        { AXPY, "axpy<*>" },
        { "_ZN3VecC2Ev", "Vec::Vec(void)" },
        { "_ZN3VecD1Ev", "~Vec" },
        { "_ZNK3VecclEi", "Vec::operator()" },
        { "_ZNK3VecclEi", "operator ()(int) const" },
        { "_ZN3VecixEi", "Vec::operator[]" },
        { "_ZNK3VecmlERKS_", "Vec::operator*" },
        { "_ZN3VecpLERKS_", "Vec::operator +=" },
        { "_ZNK3VecltERKS_", "Vec::operator<" },
        { "_ZlsIiEvR3VecT_", "operator<<" },
        { "_ZNK3VeccvbEv", "Vec::operator bool" },
        { "_Znam", "operator new[]" },
        { "__solver_MOD_sweep", "Solver::SWEEP" },
        { "__solver_MOD_sweep", "Sweep" },
        { "__solver_MOD_sweep", "SOLVER::*" },
        { "solver_mp_sweep_", "SOLVER::Sweep" },
        { "sweep_", "SWEEP" },
        { "sweep_", "SWEEP_" },
        { "sweep_", "Sweep(x, n)" },
        { "inner.3", "Inner" },
        { "smooth", "smooth(int n)" },
        { "smooth.part.0", "smooth.part.0" },
    };
    (void)state;
    expect_matches(cases, COUNT_OF(cases), true);
}

static void another_function_is_not_taken_for_it(void **state)
{
    static const char *const cases[][2] = {
        { RELAX, "Relax" },
        { RELAX, "elax" },
        { RELAX, "Mesh" },
        { RELAX, "Me*" },
        { RELAX, "::relax" },
        { RELAX, "grid::relax" },
        { RELAX, "relax()" },
        { RELAX, "relax(int)" },
        { RELAX, "relax(int, float)" },
        { RELAX, "relax(int, double, int)" },
        { RELAX, "relax(int, double) const" },
        { "_ZThn8_N4grid4Mesh5relaxEid", "relax" },
        { "_ZN3Vec4normEv", "norm(Vec)" },
        { "_Z1fl", "f(long long)" },
        { "_Z1fx", "f(long)" },
        { SOLVE, "Solver<float, 3>::solve" },
        { SOLVE, "Solver<double, 30>::solve" },
        { SOLVE, "solve(std::vector<double>&, double*, size_t)" },
        { SOLVE, "vector" },
        { LAMBDA, "main" },
        { AXPY, "axpy<double>" },
        { "_ZN3VecD1Ev", "Vec" },
        { "_ZN3VecmLERKS_", "Vec::operator*" },
        { "_ZN3VecpLERKS_", "Vec::operator+" },
        { "_ZlsIiEvR3VecT_", "operator<" },
        { "__solver_MOD_sweep", "other::sweep" },
        { "__solver_MOD_sweep", "solver" },
        { "smooth", "SMOOTH" },
        { "smooth", "smooth.part.0" },
    };
    (void)state;
    expect_matches(cases, COUNT_OF(cases), false);
}

static void a_list_is_split_only_between_names(void **state)
{
    const char *list = " a, f(int, g<a, b>) const b<c,d>::e,operator<,operator>,unclosed(,z", *item;
    char *joined = NULL;
    (void)state;
    for (size_t length; (length = name_list_next(&list, &item));)
        string_append(&joined, "%.*s|", (int)length, item);
    assert_string_equal(joined,
                        "a|f(int, g<a, b>) const|b<c,d>::e|operator<|operator>|unclosed(|z|");
    free(joined);
}

static void a_narrow_column_keeps_what_tells_functions_apart(void **state)
{
    static const char *const names[] = { "physics::grid::Mesh<double, 3>::relax(int, double) const",
                                         "physics::kernels::axpy<float>(float*, int)",
                                         "physics::kernels::axpy<double>(double*, int)" };
    static const char *const expected[] = { "grid::Mesh::relax", "kernels::axpy<flo...",
                                            "kernels::axpy<dou..." };
    char **fitted = display_names_fitted(names, COUNT_OF(names), 20);
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(fitted[i], expected[i]);
        free(fitted[i]);
    }
    free(fitted);
}

/* One nests without end, and each parameter of the other is twice as long as the one before. */
static void a_symbol_that_cannot_be_printed_is_shown_as_it_is(void **state)
{
    enum { DEPTH = 200000 };
    char *deep = string_format("_Z1f%*si", DEPTH, ""), *wide = string_format("_Z1f1AIiiE");
    (void)state;
    memset(deep + strlen("_Z1f"), 'P', DEPTH);
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        string_append(&wide, "S_IS%c_S%c_E", *digit, *digit);
    for (char **symbol = (char *[]){ deep, wide, NULL }; *symbol; symbol++) {
        char *name = display_name_of(*symbol);
        assert_string_equal(name, *symbol);
        free(name);
        free(*symbol);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_shown_as_in_the_source),
        cmocka_unit_test(a_function_is_found_however_it_is_written),
        cmocka_unit_test(another_function_is_not_taken_for_it),
        cmocka_unit_test(a_list_is_split_only_between_names),
        cmocka_unit_test(a_narrow_column_keeps_what_tells_functions_apart),
        cmocka_unit_test(a_symbol_that_cannot_be_printed_is_shown_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
