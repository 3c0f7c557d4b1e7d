/* Arithmetic on figures, where NAN stands for one that was not measured. */
#ifndef TACHO_UTIL_NUMBERS_H
#define TACHO_UTIL_NUMBERS_H

#include <stddef.h>

/* a / b, or NAN unless b is positive. */
double ratio(double a, double b);

void sort_numbers(double *numbers, size_t count);

struct spread {
    double min, median, max;
};

/* Of the values that are not NAN. It reorders them. */
struct spread spread_of(double *values, size_t count);

#endif
