/* The BLAS and LAPACK routines whose operation count follows from their arguments. */
#ifndef TACHO_REGIONS_BLAS_ROUTINES_H
#define TACHO_REGIONS_BLAS_ROUTINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct blas_shape {
    uint64_t m, n, k;
    bool on_left; /* or for gemv, that the matrix is not transposed */
    bool has_zero_alpha, has_scaling_beta;
};

enum { STEM_BYTES = 8 };

/* Arguments are numbered from 1 as in the Fortran call; 0 means that there is none. */
struct blas_routine {
    char stem[STEM_BYTES];
    uint64_t (*real_flops)(struct blas_shape shape);
    uint8_t arguments;
    uint8_t m, n, k, side;
    uint8_t alpha, beta;
    bool has_real_alpha, has_real_beta; /* in the complex types too */
    bool takes_three_products;          /* for a complex one, in place of four */
    uint8_t matrix;        /* LAPACK only: the one it writes; its leading dimension follows it */
    bool matrix_is_n_by_k; /* else m by n */
    uint8_t workspace;     /* a size of -1 asks only how much is needed */
    bool may_stop_early;   /* its last argument then says that the work was not done */
    uint64_t (*result_elements)(struct blas_shape shape); /* that beta scales */
};

struct blas_name {
    const struct blas_routine *routine; /* NULL if the name is none of them */
    uint8_t element_bytes;
    bool is_complex, is_cblas;
    bool is_bare; /* like "dgemm", which a C program may use for a function of its own */
};

struct blas_name blas_parse_name(const char *name);

/* A quick test that rules out most other names. */
bool blas_name_may_begin(const char *name);

uint64_t blas_flops(struct blas_name name, struct blas_shape shape);

#endif
