#include "util/numbers.h"

#include "util/list.h"

#include <math.h>

double ratio(double a, double b)
{
    return b > 0 ? a / b : NAN;
}

static int ascending(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

void sort_numbers(double *numbers, size_t count)
{
    sort_items(numbers, count, sizeof *numbers, ascending);
}

struct spread spread_of(double *values, size_t count)
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[known++] = values[i];
    if (!known)
        return (struct spread){ NAN, NAN, NAN, 0 };
    sort_numbers(values, known);
    return (struct spread){ values[0], (values[(known - 1) / 2] + values[known / 2]) / 2,
                            values[known - 1], known };
}

bool *mark_largest(const double *values, size_t count, size_t most)
{
    bool *marks = allocate(count, sizeof *marks);
    for (; most; most--) {
        size_t largest = count;
        for (size_t i = 0; i < count; i++)
            if (!marks[i] && !isnan(values[i]) && (largest == count || values[i] > values[largest]))
                largest = i;
        if (largest < count)
            marks[largest] = true;
    }
    return marks;
}
