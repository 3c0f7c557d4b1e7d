/* Whether files or swap held the run up. */
#include "findings/codes.h"
#include "findings/verdicts.h"
#include "util/strings.h"

#include <math.h>

static const double least_judged_s = 0.3;
static const double much_on_files = 0.25, much_on_swap = 0.1; /* of the elapsed time */
static const double least_swapped = 0.05;                     /* of a process's peak size */
static const double least_swap_faults = 100;

static bool judge_swapping(struct report *report, double on_files)
{
    double swapped_bytes = 0, faults = 0;
    list_each (process, report->processes)
        if (process->most_swapped_bytes > least_swapped * process->max_rss_bytes) {
            swapped_bytes += process->most_swapped_bytes;
            faults += process->row.tally.major_faults;
        }
    if (faults < least_swap_faults || on_files < much_on_swap)
        return false;
    char *swapped = string_of_bytes(swapped_bytes);
    findings_add(&report->findings, FINDING_SWAPPING,
                 "Up to %s of its memory was in swap, and %.0f page faults had to read a page. Ask "
                 "for more memory, or use less.",
                 swapped, faults);
    findings_cost(&report->findings, FINDING_SWAPPING, on_files);
    free(swapped);
    return true;
}

void verdicts_on_io(struct report *report)
{
    double on_files = elapsed_share_asleep_on(&report->elapsed, WAIT_FILE);
    if (!(report->elapsed.asleep_s[WAIT_FILE] >= least_judged_s) ||
        judge_swapping(report, on_files) || on_files < much_on_files)
        return;
    findings_add(
        &report->findings, FINDING_IO_WAIT,
        "It slept on files for %.0f%% of the elapsed time. Read, write or sync less often, or "
        "use a faster file system.",
        100 * on_files);
}
