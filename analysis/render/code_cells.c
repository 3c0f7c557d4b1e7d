#include "render/code_cells.h"

#include "util/strings.h"

#include <math.h>

char *width_cell(const struct code_row *row)
{
    double share;
    enum work_measure width = code_main_width(row, &share);
    return isnan(share) ? string_format("-")
                        : string_format("%.0f%% %s", 100 * share, flop_width_names[width]);
}

const char *bound_cell(const struct hot_function *function)
{
    const struct tally *tally = &function->row.tally;
    if (code_mostly_waits(&function->row))
        return tally->mpi_s > tally->cpu_s / 2 ? "in MPI" : "waiting";
    return code_bound_names[function->bound];
}
