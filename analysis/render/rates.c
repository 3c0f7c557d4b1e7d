#include "render/rates.h"

#include "util/strings.h"

#include <math.h>

enum { SCALE_DIGITS = 4, LEAST_DIGITS = 3, MOST_DECIMALS = 4 };

static int decimals_for(double value, int digits)
{
    return value > 0 ? (int)fmin(fmax(digits - 1 - floor(log10(value)), 0), MOST_DECIMALS) : 0;
}

struct rate_scale rate_scale_for(double mflops)
{
    struct rate_scale scale = { "MFLOPS", 1, 0 };
    if (mflops >= 1e6)
        scale = (struct rate_scale){ "TFLOPS", 1e6, decimals_for(mflops / 1e6, SCALE_DIGITS) };
    else if (mflops >= 1e3)
        scale = (struct rate_scale){ "GFLOPS", 1e3, decimals_for(mflops / 1e3, SCALE_DIGITS) };
    return scale;
}

struct rate_scale rate_scale_of_report(const struct report *report)
{
    return rate_scale_for(fmax(row_mflops(&report->total), row_mflops(&report->efficiency.row)));
}

char *rate_digits(struct rate_scale scale, double mflops)
{
    double value = mflops / scale.mflops;
    if (!isfinite(value))
        return string_format("n/a");
    if (value == 0 || value >= 1e13 || value < pow(10, -MOST_DECIMALS))
        return string_format("%.2g", value);
    int needed = decimals_for(value, LEAST_DIGITS);
    return string_format("%.*f", needed > scale.decimals ? needed : scale.decimals, value);
}

const char *bound_words(enum flops_bound bound)
{
    static const char *const words[] = { "", "at least ", "at most ", "about " };
    return words[bound];
}

const char *bound_mark(enum flops_bound bound)
{
    static const char *const marks[] = { "", ">=", "<=", "~" };
    return marks[bound];
}
