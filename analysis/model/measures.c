#include "model/measures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const measure_names[MEASURES] = { "wall", "cpu", "instructions" };

/* That of the first process, through its execs, or else of a rank that failed. */
static int status_of(const struct report *report)
{
    const struct process_report *first = report->processes.at;
    list_each (process, report->processes) {
        bool is_first = process->pid == first->pid && !strcmp(process->host, first->host);
        if ((is_first || process->rank >= 0) && (!process->complete || process->exit_status > 0))
            return process->complete ? process->exit_status : STATUS_KILLED;
    }
    return 0;
}

static void count_instructions(const struct report *report, struct run_measures *measures)
{
    const struct tally *total = &report->total.tally;
    double count = total->instructions, covered_s = 0;
    measures->counts_by_code = !(total->instruction_cycles > 0);
    if (measures->counts_by_code)
        list_each (library, report->libraries) {
            count += library->row.work[WORK_INSTRUCTIONS];
            covered_s += library->row.counted_s;
        }
    list_each (thread, report->threads)
        if (thread->row.tally.instruction_cycles > 0)
            covered_s += thread->row.tally.cpu_s - thread->row.tally.uncounted_s;
    measures->amounts[MEASURE_INSTRUCTIONS] = count > 0 ? count : NAN;
    measures->counted_share = covered_s > 0 ? fmin(covered_s / tally_program_s(total), 1) : 0;
}

struct run_measures measures_of(const struct report *report)
{
    struct run_measures measures = {
        .amounts = { [MEASURE_WALL] = report->total.wall_s,
                     [MEASURE_CPU] = report->total.tally.cpu_s },
        .ghz = tally_delivered_ghz(&report->total.tally),
        .flops = tally_flops_are_comparable(&report->total.tally)
                     ? tally_flops(&report->total.tally)
                     : NAN,
        .status = status_of(report),
    };
    snprintf(measures.run, sizeof measures.run, "%s", report->processes.at->run);
    count_instructions(report, &measures);
    return measures;
}

struct spread measures_spread(const struct report *report, enum measure measure)
{
    double *amounts = allocate(report->runs.count, sizeof *amounts);
    for (size_t i = 0; i < report->runs.count; i++)
        amounts[i] = report->runs.at[i].amounts[measure];
    struct spread spread = spread_of(amounts, report->runs.count);
    free(amounts);
    return spread;
}
