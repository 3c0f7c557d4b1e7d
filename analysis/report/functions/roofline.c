#include "report/functions/roofline.h"

#include "findings/codes.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* A function that is no further over a roof than this may only seem so, since its time is sampled.
 */
static const double tolerance = 1.15;
static const double parallel_cpus = 1.5;

/* The peak at the width and the precision that have most of its FLOPs. */
static struct ceiling peak_over(const struct code_row *row, const struct roofs *roofs)
{
    double share;
    enum work_measure width = code_main_width(row, &share);
    if (isnan(share))
        return (struct ceiling){ .mflops = NAN };
    enum roof roof = ROOF_SCALAR + width;
    bool is_single = roof != ROOF_SCALAR && code_precision(row) == PRECISION_SINGLE;
    return (struct ceiling){ roof, is_single, 1e3 * roofs->rates[roof] * (is_single ? 2 : 1) };
}

/* Of some levels of memory, the slowest that can explain its rate, or else the fastest. */
static struct ceiling slope_over(const struct code_row *row, const struct roofs *roofs,
                                 enum roof fastest, enum roof slowest)
{
    struct ceiling found = { .mflops = NAN };
    for (enum roof roof = fastest; roof <= slowest; roof++) {
        double mflops = 1e3 * roofs->rates[roof] * code_intensity(row);
        if (isnan(found.mflops) || (mflops < found.mflops && code_mflops(row) < tolerance * mflops))
            found = (struct ceiling){ roof, false, mflops };
    }
    return found;
}

static struct ceiling ceiling_of(const struct code_row *row, enum code_bound bound,
                                 const struct roofs *roofs, bool is_parallel)
{
    struct ceiling lowest = peak_over(row, roofs), slope;

    if (code_precision(row) > PRECISION_SINGLE) /* a check measures no such peak */
        return (struct ceiling){ 0 };
    if (bound == BOUND_BY_MEMORY)
        slope = slope_over(row, roofs, ROOF_MEMORY, is_parallel ? ROOF_MEMORY_SHARE : ROOF_MEMORY);
    else
        slope = slope_over(row, roofs, ROOF_L1, bound == BOUND_BY_CACHE ? ROOF_L3 : ROOF_L1);
    bool needs_slope = bound == BOUND_BY_MEMORY || bound == BOUND_BY_CACHE;
    if (slope.mflops < lowest.mflops || (needs_slope && isnan(slope.mflops)))
        lowest = slope;
    return code_mflops(row) > 0 && lowest.mflops > 0 ? lowest : (struct ceiling){ 0 };
}

/* Warns if the roofs are of another CPU. */
static bool is_of_same_cpu(struct report *report)
{
    const struct roofline *roofline = &report->roofline;
    char *model = string_trimmed(report_busiest_process(report)->cpu_model);
    bool differs = *model && *roofline->cpu_model && strcmp(model, roofline->cpu_model) != 0;
    if (differs)
        findings_add(&report->findings, FINDING_UNSUITED_ROOFS,
                     "The roofs are of another CPU: %s has \"%s\", and the run had \"%s\". No "
                     "function is given a share of them; save a check of the run's node.",
                     roofline->host, roofline->cpu_model, model);
    free(model);
    return !differs;
}

void roofline_add(struct report *report, struct roofline roofline)
{
    bool is_parallel =
        report->total.tally.cpu_s > parallel_cpus * report->total.wall_s * (double)report->hosts;

    report->roofline = roofline;
    if (roofline.is_of_slow_node)
        findings_add(&report->findings, FINDING_UNSUITED_ROOFS,
                     "The check found %s slow, so its roofs are lower than they should be. Save a "
                     "check of a healthy node.",
                     roofline.host);
    if (!is_of_same_cpu(report))
        return;
    list_each (function, report->functions)
        function->limits.ceiling =
            ceiling_of(&function->row, function->limits.bound, &roofline.roofs, is_parallel);
    list_each (loop, report->loops)
        loop->limits.ceiling =
            ceiling_of(&loop->row, loop->limits.bound, &roofline.roofs, is_parallel);
}
