#include "model/waits.h"

#include <math.h>

const char *const wait_names[WAIT_KINDS] = { "sleep or I/O", "waiting for a CPU", "MPI",
                                             "spinning or OpenMP" };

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
        asleep_s += thread->row.asleep_s;
        wall_s += thread->row.wall_s;
    }
    struct mpi_summary summary = { spread_of(times.at, times.count), ratio(mpi_s, cpu_s),
                                   ratio(asleep_s, wall_s) };
    free(times.at);
    return summary;
}

static bool has_process_in(const struct report *report, struct window window)
{
    list_each (process, report->processes)
        if (window_length(window_overlap(process->life, window)) > 0)
            return true;
    return false;
}

struct idle_time {
    double alive_s, asleep_s, queued_s;
};

/* When threads queued for a CPU is not known, so all of that is taken from the idle time. */
static struct idle_time idle_time_of(const struct report *report)
{
    double width_s = report->total.wall_s / REPORT_BINS, alive_s = 0, idle_s = 0, queued_s = 0;
    for (int i = 0; i < REPORT_BINS; i++) {
        double start_s = report->window.start_s + i * width_s;
        if (!has_process_in(report, (struct window){ start_s, start_s + width_s }))
            continue;
        alive_s += width_s;
        idle_s += fmax(width_s - report->bins[i].cpu_s, 0);
    }
    list_each (thread, report->threads)
        queued_s += fmax(thread->wait_s, 0) + fmax(thread->stolen_s, 0);
    return (struct idle_time){ alive_s, fmax(idle_s - queued_s, 0), fmin(queued_s, idle_s) };
}

double waits_asleep_share(const struct report *report)
{
    struct idle_time idle = idle_time_of(report);
    return idle.asleep_s > 0 ? idle.asleep_s / idle.alive_s : 0;
}

struct elapsed_waits waits_in_elapsed_time(const struct report *report)
{
    struct idle_time idle = idle_time_of(report);
    struct elapsed_waits waits = {
        { [WAIT_ASLEEP] = idle.asleep_s, [WAIT_QUEUED] = idle.queued_s }
    };
    list_each (library, report->libraries) {
        const struct tally *tally = &library->row.tally;
        double scale = tally->cpu_s > 0 ? library->row.elapsed_s / tally->cpu_s : 0;
        waits.seconds[WAIT_IN_MPI] += scale * tally->mpi_s;
        waits.seconds[WAIT_SPINNING] +=
            scale * fmax(tally_program_s(tally) - tally_working_s(tally) - tally->mpi_s, 0);
    }
    return waits;
}

double waits_efficiency_covers(const struct report *report)
{
    return fmin(ratio(report->efficiency.row.wall_s, report->total.wall_s),
                1 - waits_asleep_share(report));
}

double waits_kernel_share(const struct report *report)
{
    double system_s = 0, cpu_s = 0;
    list_each (library, report->libraries) {
        system_s += library->row.system_s;
        cpu_s += library->row.tally.cpu_s;
    }
    return cpu_s > 0 ? system_s / cpu_s : 0;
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
