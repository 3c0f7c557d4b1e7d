#include "model/waits.h"

#include <math.h>

bool waits_leads_rank(const struct report *report, const struct thread_report *thread)
{
    const struct process_report *process = &report->processes.at[thread->process];
    return process->rank >= 0 && thread->tid == process->pid && thread->row.tally.has_mpi;
}

struct mpi_summary waits_in_mpi(const struct report *report)
{
    LIST(double) times = { 0 };
    double mpi_s = 0, cpu_s = 0, asleep_s = 0, wall_s = 0;
    list_each (thread, report->threads) {
        const struct tally *rank = &report->processes.at[thread->process].row.tally;
        if (!waits_leads_rank(report, thread) || isnan(tally_mpi_s(rank)))
            continue;
        mpi_s += *list_add(&times) = rank->mpi_s;
        cpu_s += rank->cpu_s;
        asleep_s += thread->row.tally.asleep_s;
        wall_s += thread->row.wall_s;
    }
    struct mpi_summary summary = { spread_of(times.at, times.count), ratio(mpi_s, cpu_s),
                                   ratio(asleep_s, wall_s) };
    free(times.at);
    return summary;
}

struct busy_waits waits_on_cpu(const struct report *report)
{
    struct busy_waits waits = { 0, 0 };
    list_each (library, report->libraries) {
        const struct tally *tally = &library->row.tally;
        double scale = tally->cpu_s > 0 ? library->row.elapsed_s / tally->cpu_s : 0;
        waits.mpi_s += scale * tally->mpi_s;
        waits.spinning_s +=
            scale * fmax(tally_program_s(tally) - tally_working_s(tally) - tally->mpi_s, 0);
    }
    return waits;
}

double waits_efficiency_covers(const struct report *report)
{
    return fmin(ratio(report->efficiency.row.wall_s, report->total.wall_s),
                1 - elapsed_share(&report->elapsed, PART_ASLEEP) -
                    elapsed_share(&report->elapsed, PART_STOPPED));
}

struct spread waits_spread_of_work(const struct parallel_region *region)
{
    double *times = allocate(region->members.count, sizeof *times);
    for (size_t i = 0; i < region->members.count; i++)
        times[i] = region->members.at[i].working_s;
    struct spread spread = spread_of(times, region->members.count);
    free(times);
    return spread;
}
