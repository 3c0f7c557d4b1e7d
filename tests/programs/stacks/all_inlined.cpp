// A program that is all main to its symbols. A quarter of its time is in Grid::norm.
#include "../../support/cpu_budget.h"

#include <vector>

#define INLINE inline __attribute__((always_inline))

class Grid
{
    std::vector<double> cells = std::vector<double>(1 << 16, 1.0);

  public:
    INLINE void relax()
    {
        for (size_t i = 1; i < cells.size(); i++)
            cells[i] = 0.5 * (cells[i - 1] + cells[i]);
    }

    INLINE double norm() const
    {
        double sum = 0;
        for (double cell : cells)
            sum += cell * cell;
        return sum;
    }
};

int main()
{
    Grid grid;
    volatile double norm = 0;
    for (cpu_budget budget = cpu_budget_of(600000000); cpu_budget_lasts(&budget);)
        grid.relax();
    for (cpu_budget budget = cpu_budget_of(200000000); cpu_budget_lasts(&budget);)
        norm = grid.norm();
    return norm < 1;
}
