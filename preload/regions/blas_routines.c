/* The counts are the leading terms of those in LAPACK Working Note 41, which makes gesv's the one
 * that LINPACK reports. A complex operation counts as four real ones. */
#include "regions/blas_routines.h"

#include "shared/ascii.h"

#include <string.h>

static uint64_t smaller(struct blas_shape s)
{
    return s.m < s.n ? s.m : s.n;
}

static uint64_t full(struct blas_shape s)
{
    return s.m * s.n;
}

static uint64_t triangle(struct blas_shape s)
{
    return s.n * (s.n + 1) / 2;
}

static uint64_t vector(struct blas_shape s)
{
    return s.on_left ? s.m : s.n;
}

static uint64_t gemm(struct blas_shape s)
{
    return 2 * s.m * s.n * s.k;
}

static uint64_t gemv(struct blas_shape s)
{
    return 2 * s.m * s.n;
}

static uint64_t trmm(struct blas_shape s)
{
    return s.m * s.n * (s.on_left ? s.m : s.n);
}

static uint64_t symm(struct blas_shape s)
{
    return 2 * trmm(s);
}

static uint64_t syrk(struct blas_shape s)
{
    return s.k * s.n * (s.n + 1);
}

static uint64_t syr2k(struct blas_shape s)
{
    return 2 * s.k * s.n * s.n + (s.k ? s.n : 0);
}

static uint64_t potrf(struct blas_shape s)
{
    return s.n * s.n * s.n / 3;
}

static uint64_t getrf(struct blas_shape s)
{
    uint64_t r = smaller(s);
    return s.m * s.n * r - r * r * r / 3;
}

static uint64_t substitute(struct blas_shape s)
{
    return 2 * s.n * s.n * s.k;
}

static uint64_t gesv(struct blas_shape s)
{
    return getrf(s) + substitute(s);
}

static uint64_t posv(struct blas_shape s)
{
    return potrf(s) + substitute(s);
}

static uint64_t getri(struct blas_shape s)
{
    return 4 * potrf(s);
}

static uint64_t potri(struct blas_shape s)
{
    return 2 * potrf(s);
}

static uint64_t geqrf(struct blas_shape s)
{
    return 2 * getrf(s);
}

static uint64_t gels(struct blas_shape s)
{
    uint64_t r = smaller(s);
    return geqrf(s) + (4 * s.m * s.n - r * r) * s.k;
}

static uint64_t orgqr(struct blas_shape s)
{
    return s.k > smaller(s)
               ? 0
               : 4 * s.m * s.n * s.k + 4 * s.k * s.k * s.k / 3 - 2 * (s.m + s.n) * s.k * s.k;
}

static uint64_t ormqr(struct blas_shape s)
{
    uint64_t order = s.on_left ? s.m : s.n, other = s.on_left ? s.n : s.m;
    return s.k > order ? 0 : 2 * other * s.k * (2 * order - s.k);
}

#define SCALES(a, b, elements) .alpha = (a), .beta = (b), .result_elements = (elements)

static const struct blas_routine routines[] = {
    { "gemm", gemm, 13, .m = 3, .n = 4, .k = 5, SCALES(6, 11, full) },
    { "gemm3m", gemm, 13, .m = 3, .n = 4, .k = 5, SCALES(6, 11, full),
      .takes_three_products = true },
    { "gemmt", syrk, 13, .n = 4, .k = 5, SCALES(6, 11, triangle) },
    { "gemmtr", syrk, 13, .n = 4, .k = 5, SCALES(6, 11, triangle) },
    { "symm", symm, 12, .m = 3, .n = 4, .side = 1, SCALES(5, 10, full) },
    { "hemm", symm, 12, .m = 3, .n = 4, .side = 1, SCALES(5, 10, full) },
    { "syrk", syrk, 10, .n = 3, .k = 4, SCALES(5, 8, triangle) },
    { "herk", syrk, 10, .n = 3, .k = 4, SCALES(5, 8, triangle), .has_real_alpha = true,
      .has_real_beta = true },
    { "syr2k", syr2k, 12, .n = 3, .k = 4, SCALES(5, 10, triangle) },
    { "her2k", syr2k, 12, .n = 3, .k = 4, SCALES(5, 10, triangle), .has_real_beta = true },
    { "trmm", trmm, 11, .m = 5, .n = 6, .side = 1, .alpha = 7 },
    { "trsm", trmm, 11, .m = 5, .n = 6, .side = 1, .alpha = 7 },
    { "gemv", gemv, 11, .m = 2, .n = 3, .side = 1, SCALES(4, 9, vector) },
    { "ger", gemv, 9, .m = 1, .n = 2, .alpha = 3 },
    { "geru", gemv, 9, .m = 1, .n = 2, .alpha = 3 },
    { "gerc", gemv, 9, .m = 1, .n = 2, .alpha = 3 },
    { "getrf", getrf, 6, .m = 1, .n = 2, .matrix = 3 },
    { "getrs", substitute, 9, .n = 2, .k = 3, .matrix = 7, .matrix_is_n_by_k = true },
    { "getri", getri, 7, .m = 1, .n = 1, .matrix = 2, .workspace = 6, .may_stop_early = true },
    { "gesv", gesv, 8, .m = 1, .n = 1, .k = 2, .matrix = 3 },
    { "potrf", potrf, 5, .m = 2, .n = 2, .matrix = 3, .may_stop_early = true },
    { "potrs", substitute, 8, .n = 2, .k = 3, .matrix = 6, .matrix_is_n_by_k = true },
    { "potri", potri, 5, .m = 2, .n = 2, .matrix = 3, .may_stop_early = true },
    { "posv", posv, 8, .m = 2, .n = 2, .k = 3, .matrix = 4, .may_stop_early = true },
    { "geqrf", geqrf, 8, .m = 1, .n = 2, .matrix = 3, .workspace = 7 },
    { "gels", gels, 11, .m = 2, .n = 3, .k = 4, .matrix = 5, .workspace = 10 },
    { "orgqr", orgqr, 9, .m = 1, .n = 2, .k = 3, .matrix = 4, .workspace = 8 },
    { "ungqr", orgqr, 9, .m = 1, .n = 2, .k = 3, .matrix = 4, .workspace = 8 },
    { "ormqr", ormqr, 13, .m = 3, .n = 4, .k = 5, .side = 1, .matrix = 9, .workspace = 12 },
    { "unmqr", ormqr, 13, .m = 3, .n = 4, .k = 5, .side = 1, .matrix = 9, .workspace = 12 },
};

static bool is_type_letter(char c)
{
    c = ascii_lower(c);
    return c == 's' || c == 'd' || c == 'c' || c == 'z';
}

static const struct blas_routine *routine_of(const char *stem, size_t length)
{
    char lower[STEM_BYTES] = "";
    if (length >= sizeof lower)
        return NULL;
    for (size_t i = 0; i < length; i++)
        lower[i] = ascii_lower(stem[i]);
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++)
        if (!__builtin_memcmp(routines[i].stem, lower, sizeof lower))
            return &routines[i];
    return NULL;
}

/* Drops "_", "64_", "_64" or "_64_". */
static size_t without_suffix(const char *name, size_t length)
{
    length -= length && name[length - 1] == '_';
    if (length < 3 || name[length - 2] != '6' || name[length - 1] != '4')
        return length;
    return length - 2 - (name[length - 3] == '_');
}

static bool skip_prefix(const char **name, const char *prefix)
{
    bool found = **name == *prefix && !strncmp(*name, prefix, strlen(prefix));
    *name += found ? strlen(prefix) : 0;
    return found;
}

struct blas_name blas_parse_name(const char *name)
{
    bool is_scipy = skip_prefix(&name, "scipy_"), is_cblas = skip_prefix(&name, "cblas_");
    char type = ascii_lower(name[0]);
    if (!is_type_letter(type))
        return (struct blas_name){ 0 };

    size_t whole = strlen(name), length = without_suffix(name, whole);
    const struct blas_routine *routine = length ? routine_of(name + 1, length - 1) : NULL;
    bool is_complex = type == 'c' || type == 'z';
    return (struct blas_name){
        .routine = routine && is_cblas && routine->matrix ? NULL : routine,
        .element_bytes = (type == 's' || type == 'c' ? 4 : 8) * (is_complex ? 2 : 1),
        .is_complex = is_complex,
        .is_cblas = is_cblas,
        .is_bare = !is_scipy && !is_cblas && length == whole,
    };
}

bool blas_name_may_begin(const char *name)
{
    return is_type_letter(name[0]); /* as "scipy_" and "cblas_" do too */
}

uint64_t blas_flops(struct blas_name name, struct blas_shape shape)
{
    const struct blas_routine *routine = name.routine;
    uint64_t per_real = !name.is_complex ? 1 : routine->takes_three_products ? 3 : 4;
    if (!shape.has_zero_alpha)
        return routine->real_flops(shape) * per_real;
    /* BLAS then reads no factor. A complex multiplication is six operations, or two by a real. */
    per_real = !name.is_complex ? 1 : routine->has_real_beta ? 2 : 6;
    return shape.has_scaling_beta ? routine->result_elements(shape) * per_real : 0;
}
