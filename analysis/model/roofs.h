/* The most that one core can do: its arithmetic at each width, and its loads and stores at each
 * level of memory. docs/figures.md explains them. */
#ifndef TACHO_MODEL_ROOFS_H
#define TACHO_MODEL_ROOFS_H

#include <stdbool.h>

/* The peaks are in the order of the widths, and the bandwidths go from the nearest level outward.
 */
enum roof {
    ROOF_SCALAR,
    ROOF_128,
    ROOF_256,
    ROOF_512,
    ROOF_L1,
    ROOF_L2,
    ROOF_L3,
    ROOF_MEMORY,
    ROOF_MEMORY_SHARE, /* of each core, when all of them use it */
    ROOFS
};

/* A peak is in double-precision GFLOPS and a bandwidth in GB/s. NAN if it was not measured. */
struct roofs {
    double rates[ROOFS];
};

/* The roofs of a saved check. */
struct roofline {
    char *host; /* NULL if there are none */
    char *cpu_model;
    bool is_of_slow_node;
    struct roofs roofs;
};

/* The roof that a function is held against. */
struct ceiling {
    enum roof roof;
    bool is_single; /* it is a vector peak, doubled for single precision */
    double mflops;  /* its height at the function's intensity; 0 if the function has no roof */
};

extern const char *const roof_keys[ROOFS], *const roof_titles[ROOFS];

static inline bool roof_is_peak(enum roof roof)
{
    return roof < ROOF_L1;
}

/* The member of JSON's "roofs" that holds it. */
static inline const char *roof_unit_key(enum roof roof)
{
    return roof_is_peak(roof) ? "gflops" : "gb_per_s";
}

struct roofs roofs_unmeasured(void);
void roofline_free(struct roofline *roofline);

#endif
