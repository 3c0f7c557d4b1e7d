/* CPU time of child processes that no record explains.
 *
 * The kernel tells each process how much CPU time its ended children used, with their descendants.
 * What is left of that, once the records of those processes are taken off, was not recorded.
 * Whatever is in doubt counts as explained, so the result is a lower bound. */
#ifndef TACHO_REPORT_SURVEY_CHILD_LEDGER_H
#define TACHO_REPORT_SURVEY_CHILD_LEDGER_H

#include "read/recording.h"

struct ledger_entry;

/* Zero bytes to begin with. */
struct child_ledger {
    LIST(struct ledger_entry) entries;
};

struct unexplained_time {
    double cpu_s;
    /* The process whose children have the largest part of it. */
    char program[sizeof((struct process_facts *)0)->program];
    uint32_t pid;
};

/* A record that is not reported on still explains its own CPU time. */
void child_ledger_add(struct child_ledger *ledger, const struct recording *recording,
                      bool is_reported);

/* Once, after the last record. */
struct unexplained_time child_ledger_balance(struct child_ledger *ledger);

void child_ledger_free(struct child_ledger *ledger);

#endif
