/* Puts into words what the library noted as it set up: about counters, and about symbols. */
#ifndef TACHO_METRICS_NOTES_H
#define TACHO_METRICS_NOTES_H

#include "metrics/report.h"
#include "read/recording.h"

/* What became of one name or glob, over all processes. */
struct wanted_symbol {
    char *pattern, *similar, *alias_of;
    bool hooked, refused;
};

struct notes {
    LIST(struct wanted_symbol) symbols;
    bool cannot_hook;
};

/* Why the kernel gave no counter, and the remedy. The caller frees it. */
char *explain_no_pmu(int error, const char *paranoid_level);
char *explain_no_papi(const char *reason);

void notes_add(struct notes *notes, const struct recording *recording, struct report *report);

/* Needs the report's regions. Frees what was gathered. */
void notes_finish(struct notes *notes, struct report *report, bool is_windowed);

#endif
