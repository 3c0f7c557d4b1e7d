/* The leads that lie in Python's interpreter. */
#include "findings/causes/leads.h"
#include "util/strings.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static const double mostly = 0.5;

/* What packaged code does for a line cannot be compiled with it, so its gain is unknown. */
static void add_function(struct leads *leads, const struct hot_function *function)
{
    const struct python_line *hottest = function->lines.at;
    for (size_t i = 0; i < function->lines.count; i++)
        if (function->lines.at[i].figures.pacing_s > hottest->figures.pacing_s)
            hottest = &function->lines.at[i];
    bool is_borrowed = function->python.borrowed_s > mostly * function->python.interpreter_s;
    double share = function->python.pacing_s * leads->per_pacing_s;
    struct lead lead = {
        BOUND_BY_INTERPRETER,
        { function->display_name, { hottest->number ? function->file : NULL, hottest->number } },
        share,
        is_borrowed || function->is_packaged ? NAN : saving_by(share, MOST_GAIN),
        string_copy("Python's interpreter"),
        .remedy.order = string_copy(
            function->is_packaged ? "Give it less to do"
            : is_borrowed         ? "Call that less often, on whole arrays"
                          : "Use NumPy's arrays or built-ins, or compile it, as with numba,"),
    };
    lead.place_begins = strlen(lead.subject) + 1;
    append_user_line(&lead.subject, " in ", lead.place);
    if (is_borrowed)
        lead.evidence = string_format(", for the Python code of %s",
                                      hottest->callee ? hottest->callee : "what it calls");
    *list_add(&leads->all) = lead;
}

/* For a version whose frames were not read. A smaller share is mostly that of imports. */
static void add_whole_interpreter(struct leads *leads)
{
    static const char python[] = "?(lib)python[0-9]*";
    const struct report *report = leads->report;
    double share = 0, cpu_share = 0;
    list_each (library, report->libraries)
        if (!fnmatch(python, library->module, FNM_EXTMATCH)) {
            share += library->row.pacing_s * leads->per_pacing_s;
            cpu_share += library->share;
        }
    list_each (frame, report->stacks.tree.frames)
        leads->is_claimed[frame - report->stacks.tree.frames.at] |=
            share > 0 && frame->module && !fnmatch(python, frame->module, FNM_EXTMATCH);
    if (cpu_share >= mostly)
        *list_add(&leads->all) = (struct lead){
            BOUND_BY_INTERPRETER,
            .share = share,
            NAN,
            string_copy("in Python's interpreter"),
            .remedy.order = string_copy("Use NumPy's arrays or built-ins, or compile its loops"),
        };
}

void leads_in_python(struct leads *leads)
{
    const struct report *report = leads->report;
    if (!report->stacks.python_lines.count)
        add_whole_interpreter(leads);
    list_each (function, report->functions)
        if (function->lines.count && !function->is_given_to_callers &&
            !report->stacks.tree.frames.at[function->frame].is_imports &&
            function->python.pacing_s * leads->per_pacing_s >= LEAST_LISTED_SHARE)
            add_function(leads, function);
}
