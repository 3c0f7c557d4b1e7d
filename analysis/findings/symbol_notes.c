#include "findings/symbol_notes.h"

#include "findings/codes.h"
#include "shared/environment.h"
#include "symbols/display_name.h"
#include "symbols/name_search.h"
#include "util/strings.h"

#include <string.h>

enum {
    MAX_WANTED = 4 * MAX_SYMBOL_PATTERNS,
    MAX_FINDINGS = 1000,
    MAX_SUGGESTIONS = 8, /* each takes a reading of every name */
    MAX_PROGRAMS = 256,
    SUGGESTING_PROGRAMS = 4,
    NAME_COLUMNS = 100,
};

struct wanted_symbol {
    struct name_search search;
    char *similar, *alias_of;
    char *library; /* the first in which it was hooked */
    bool hooked, hooked_in_program, refused, is_split;
};

struct searched_program {
    char *path;
    bool is_stripped, is_rank;
    uint64_t cpu_ns;
    LIST(char *) sampled_modules; /* of its first process */
};

static size_t index_of_pattern(struct symbol_notes *notes, const char *pattern)
{
    for (size_t i = 0; i < notes->symbols.count; i++)
        if (!strcmp(notes->symbols.at[i].search.pattern.text, pattern))
            return i;
    if (notes->symbols.count == MAX_WANTED)
        return SIZE_MAX;
    list_add(&notes->symbols)->search = name_search_begin(pattern, strlen(pattern));
    return notes->symbols.count - 1;
}

/* Any symbol but a mangled one can be read as it is, and tells aliases apart. */
static char *name_for_message(const char *symbol)
{
    char *whole = symbol_is_mangled(symbol_stem_of(symbol)) ? display_name_of_hook(symbol, false)
                                                            : string_from_bytes(symbol);
    char *name = display_name_fitted(whole, NAME_COLUMNS);
    free(whole);
    return name;
}

static void note_symbol(struct wanted_symbol *symbol, const struct note *note)
{
    symbol->hooked |= note->code == NOTE_SYMBOL_HOOKED;
    symbol->hooked_in_program |= note->code == NOTE_SYMBOL_HOOKED && !note->subject[0];
    symbol->refused |= note->code == NOTE_SYMBOL_REFUSED;
    symbol->is_split |= note->code == NOTE_SYMBOL_SPLIT;
    if (note->code == NOTE_SYMBOL_HOOKED && note->subject[0] && !symbol->library)
        symbol->library = string_copy(basename(note->subject));
    if (note->code == NOTE_SYMBOL_SIMILAR && !symbol->similar)
        symbol->similar = string_copy(note->reason);
    if (note->code == NOTE_SYMBOL_ALIAS && !symbol->alias_of)
        symbol->alias_of = name_for_message(note->reason);
}

static struct searched_program *program_of(struct symbol_notes *notes,
                                           const struct recording *recording, const char *path)
{
    list_each (program, notes->programs)
        if (!strcmp(program->path, path))
            return program;
    if (notes->programs.count == MAX_PROGRAMS)
        return NULL;
    struct searched_program *program = list_add(&notes->programs);
    program->path = string_copy(path);
    list_each (module, recording->modules)
        if (strcmp(module->path, path) != 0)
            *list_add(&program->sampled_modules) = string_copy(module->path);
    return program;
}

static void note_program(struct symbol_notes *notes, const struct recording *recording,
                         const struct note *note)
{
    struct searched_program *program = program_of(notes, recording, note->subject);
    if (!program)
        return;
    program->is_stripped = note->number;
    program->is_rank |= recording->process.rank >= 0;
    list_each (log, recording->threads)
        program->cpu_ns += log->totals.reading.cpu_ns;
}

/* Launchers and wrappers are not ranks, and do little. */
static int likeliest_first(const void *left, const void *right)
{
    const struct searched_program *a = left, *b = right;
    return a->is_rank != b->is_rank ? ORDER(b->is_rank, a->is_rank) : ORDER(b->cpu_ns, a->cpu_ns);
}

static void explain_refusal(const struct note *note, bool has_pattern, struct report *report)
{
    char *name = name_for_message(note->subject);
    findings_add(&report->findings, FINDING_SYMBOL_REFUSED, "%s was refused because %s. %s", name,
                 note->reason,
                 has_pattern ? "Hook its caller instead." : "Its FLOPs are not counted.");
    free(name);
}

static void explain_removal(const struct note *note, struct report *report)
{
    char *name = name_for_message(note->subject);
    findings_add(&report->findings, FINDING_SYMBOL_REFUSED,
                 "Later calls of %s%s are missing: tacho took the hook out, because %s.", name,
                 note->number > 1 ? " and of others in its file" : "", note->reason);
    free(name);
}

void symbol_notes_add(struct symbol_notes *notes, const struct recording *recording,
                      struct report *report)
{
    size_t indices[MAX_SYMBOL_PATTERNS];
    memset(indices, 0xff, sizeof indices);

    list_each (note, recording->notes) {
        bool has_pattern =
            ((note->code >= NOTE_SYMBOL_WANTED && note->code <= NOTE_SYMBOL_SIMILAR) ||
             note->code == NOTE_SYMBOL_SPLIT) &&
            note->number >= 0 && note->number < MAX_SYMBOL_PATTERNS;
        if (has_pattern && note->code == NOTE_SYMBOL_WANTED)
            indices[note->number] = index_of_pattern(notes, note->subject);
        else if (has_pattern && indices[note->number] < notes->symbols.count)
            note_symbol(&notes->symbols.at[indices[note->number]], note);
        if (note->code == NOTE_PROGRAM_SEARCHED)
            note_program(notes, recording, note);
        notes->cannot_hook |= note->code == NOTE_NO_HOOKS;
        if (report->findings.count >= MAX_FINDINGS)
            continue;
        if (note->code == NOTE_SYMBOL_REFUSED)
            explain_refusal(note, has_pattern, report);
        if (note->code == NOTE_HOOKS_TAKEN_OUT)
            explain_removal(note, report);
        if (note->code == NOTE_NO_HOOKS)
            findings_add(&report->findings, FINDING_SYMBOL_REFUSED,
                         "All hooks were refused because %s.", note->reason);
    }
}

static bool has_region(const struct report *report, const struct name_search *search)
{
    list_each (region, report->regions)
        if (name_search_match(search, region->name))
            return true;
    return false;
}

static void explain_never_called(const struct symbol_notes *notes,
                                 const struct wanted_symbol *symbol, const char *label,
                                 struct report *report)
{
    const struct searched_program *program = notes->programs.at;
    char *cause;
    if (symbol->hooked_in_program || !symbol->library || !program)
        cause = string_format("The compiler may have inlined it.");
    else if (program->is_stripped)
        cause = string_format("It was found in %s, and not in %s, which is stripped: if that has "
                              "such a function, link it without -s, or keep its debug file.",
                              symbol->library, basename(program->path));
    else
        cause =
            string_format("It was found in %s, and not in %s. The compiler may have inlined it.",
                          symbol->library, basename(program->path));
    findings_add(&report->findings, FINDING_SYMBOL_NEVER_CALLED,
                 "%s was hooked but never called. %s", label, cause);
    free(cause);
}

/* Returns the program that has the nearest name, or else the likeliest. */
static const struct searched_program *find_nearest(const struct symbol_notes *notes,
                                                   struct name_search *search)
{
    const struct searched_program *likeliest = notes->programs.at, *best = likeliest;
    for (size_t i = 0; i < notes->programs.count && i < SUGGESTING_PROGRAMS; i++) {
        size_t score = search->score;
        name_search_for_nearest(search, likeliest[i].path, true);
        best = search->score < score ? &likeliest[i] : best;
    }
    list_each (module, best->sampled_modules)
        name_search_for_nearest(search, *module, false);
    return best;
}

static void explain_not_found(const struct symbol_notes *notes, struct wanted_symbol *symbol,
                              const char *label, struct report *report)
{
    struct name_search *search = &symbol->search;
    const struct searched_program *program = notes->programs.at;
    size_t earlier = 0;
    list_each (finding, report->findings)
        earlier += finding_is(finding, FINDING_SYMBOL_NOT_FOUND);
    if (program && earlier < MAX_SUGGESTIONS)
        program = find_nearest(notes, search);
    /* The library has seen every object, but notes only slips of letter case and underscores. */
    if (symbol->similar && search->distance) {
        free(search->nearest);
        free(search->nearest_object);
        search->nearest = string_copy(symbol->similar);
        search->nearest_object = NULL;
    }

    char *advice = name_search_suggestion(search, program ? program->path : NULL);
    if (report->stacks.python_lines.count)
        string_append(&advice, " A Python function needs no -s: see 'tacho report --tree'.");
    else if (!search->nearest)
        string_append(&advice, " It may be %s. 'tacho symbols BINARY' lists what is there.",
                      program ? "inlined" : "stripped or inlined");
    findings_add(&report->findings, FINDING_SYMBOL_NOT_FOUND,
                 "%s was not found in %s%s or its libraries.%s", label,
                 program ? program->path : "the program",
                 program && program->is_stripped ? ", which is stripped," : "", advice);
    free(advice);
}

/* The tree has every function that was on a stack. */
static bool names_python_function(const struct report *report, const struct name_search *search)
{
    list_each (frame, report->stacks.tree.frames)
        if (frame->is_python && (name_search_match_label(search, frame->symbol) ||
                                 name_search_match_label(search, frame->label)))
            return true;
    return false;
}

static void explain_symbol(const struct symbol_notes *notes, struct wanted_symbol *symbol,
                           struct report *report)
{
    char *label = name_search_label(&symbol->search);
    if (has_region(report, &symbol->search)) {
        if (symbol->is_split)
            findings_add(&report->findings, FINDING_SYMBOL_SPLIT,
                         "The compiler inlined the first lines of %s into some callers. Its calls "
                         "are a lower bound: those that returned within these lines are missing.",
                         label);
    } else if (names_python_function(report, &symbol->search)) {
        findings_add(&report->findings, FINDING_SYMBOL_NOT_FOUND,
                     "%s is a Python function, and -s hooks only native ones. It has its time and "
                     "FLOPs without: see 'tacho report --source %s', --callers or --tree.",
                     label, label);
    } else if (symbol->alias_of && !symbol->hooked) {
        findings_add(&report->findings, FINDING_SYMBOL_ALIAS,
                     "%s is the same code as %s, and is shown under that name.", label,
                     symbol->alias_of);
    } else if (symbol->hooked && !report->is_windowed) {
        explain_never_called(notes, symbol, label, report);
    } else if (!symbol->hooked && !symbol->refused) {
        explain_not_found(notes, symbol, label, report);
    }
    free(label);
}

void symbol_notes_finish(struct symbol_notes *notes, struct report *report)
{
    list_sort(&notes->programs, likeliest_first);
    list_each (symbol, notes->symbols) {
        if (!notes->cannot_hook)
            explain_symbol(notes, symbol, report);
        name_search_end(&symbol->search);
        free(symbol->similar);
        free(symbol->alias_of);
        free(symbol->library);
    }
    list_each (program, notes->programs) {
        list_each (module, program->sampled_modules)
            free(*module);
        free(program->sampled_modules.at);
        free(program->path);
    }
    free(notes->programs.at);
    free(notes->symbols.at);
}
