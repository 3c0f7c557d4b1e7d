#include "render/terminal/code_cells.h"

#include "render/terminal/row_cells.h"

#include <math.h>

static const double highest_intensity = 999, least_in_millions = 1e7;

struct grid *code_grid_create(const char *name, enum figure_place place, struct rate_scale scale)
{
    struct grid *grid = grid_create((const char *[]){ name, NULL }, 1);
    figures_each (figure, code_figures, place)
        (figure->is_spare ? grid_spare_column : grid_column)(
            grid, figure->unit == UNIT_MFLOPS ? scale.unit : figure->heading);
    return grid;
}

void code_grid_cells(struct grid *grid, enum figure_place place, struct rate_scale scale,
                     struct subject subject)
{
    figures_each (figure, code_figures, place) {
        double number = figure_number(figure, &subject);
        double size = figure->unit == UNIT_BILLIONS ? 1e9
                      : figure->unit == UNIT_MFLOPS ? scale.mflops
                                                    : 1;
        if (figure->unit == UNIT_TEXT)
            grid_figure_text(grid, figure, &subject);
        else if (figure->unit == UNIT_SHARE)
            grid_figure(
                grid, isnan(code_cpu_s(subject.code)) && !(number > 0) ? NAN : round(100 * number),
                0);
        else if (figure->unit == UNIT_SECONDS)
            grid_seconds(grid, number);
        else if (figure->unit == UNIT_INTENSITY && number > highest_intensity)
            grid_text(grid, ">%.0f", highest_intensity);
        else if (figure->unit == UNIT_AMOUNT && number >= least_in_millions)
            grid_text(grid, "%.0fM", number / 1e6);
        else
            grid_rounded(grid, number / size, figure->bound ? figure->bound(&subject) : BOUND_NONE);
    }
}

struct rate_scale code_scale_of(const struct report *report)
{
    double highest = NAN;
    list_each (function, report->functions)
        highest = fmax(highest, code_mflops(&function->row));
    return rate_scale_for(highest);
}
