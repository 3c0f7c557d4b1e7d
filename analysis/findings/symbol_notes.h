/* Puts into words what became of each item of --symbols, over all processes. */
#ifndef TACHO_FINDINGS_SYMBOL_NOTES_H
#define TACHO_FINDINGS_SYMBOL_NOTES_H

#include "model/report.h"
#include "read/recording.h"

struct wanted_symbol;
struct searched_program;

struct symbol_notes {
    LIST(struct wanted_symbol) symbols;
    LIST(struct searched_program) programs; /* empty if the records do not say */
    bool cannot_hook;
};

void symbol_notes_add(struct symbol_notes *notes, const struct recording *recording,
                      struct report *report);

/* Needs the report's regions. Frees what was gathered. */
void symbol_notes_finish(struct symbol_notes *notes, struct report *report);

#endif
