#include "report/survey/unrecorded_processes.h"

#include "findings/codes.h"
#include "read/fallbacks.h"

#include <math.h>

static const double noticeable_share = 0.05, noticeable_cpu_s = 0.05;

void unrecorded_processes_report(const struct survey *survey, finding_list *findings)
{
    const struct unexplained_time *unexplained = &survey->unexplained;
    double recorded_s = 0;
    list_each (record, survey->records)
        recorded_s += record->cpu_s;
    if (unexplained->cpu_s > fmax(noticeable_cpu_s, noticeable_share * recorded_s))
        findings_add(findings, FINDING_UNRECORDED_PROCESSES,
                     "At least %.2f s of the whole run's CPU time is in no row: it went to child "
                     "processes that have no record here, most of all those of %s (pid %u). Such "
                     "a child is static or setuid, lost LD_PRELOAD (as by env -i), or could not "
                     "write its record (another user, no free descriptor, a full disk). Link it "
                     "dynamically, keep its environment, or choose an --output that it can write "
                     "to.",
                     unexplained->cpu_s, unexplained->program, unexplained->pid);
}

void unrecorded_processes_seek(const struct survey *survey, const struct inputs *inputs,
                               finding_list *findings)
{
    const char *latest_run = survey->records.at[survey->records.count - 1].run;
    char *directories = fallbacks_find(latest_run, survey->origin_unix_ns, inputs);
    if (directories)
        findings_add(findings, FINDING_UNRECORDED_PROCESSES,
                     "Some processes could not write to the output directory. To include their "
                     "records, give tacho report these paths too: %s",
                     directories);
    free(directories);
}
