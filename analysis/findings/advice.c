#include "findings/advice.h"

#include "findings/causes/leads.h"
#include "findings/code_bounds.h"
#include "findings/lost_time.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { ONE_OF_MANY_NAMES = NAME_IN_SENTENCE / 2 };

static const double least_samples = 20;  /* fewer give no place */
static const double parallel_cpus = 1.2; /* with more busy, a rate is said to be a thread's */

/* Enough of the time to be named with no cause, and enough of a saving for a second cause. */
static const double leading_share = 0.3, second_saving = 0.1;

/* An activity with this much of the CPU time is named; as one caller's, if that has this much of
 * it. */
static const double least_activity_share = 0.2, one_callers_share = 0.8;

static const double mostly = 0.5;

/* Rounded as in the tables. */
static double percent(double share)
{
    return round(100 * share);
}

static void append_limit(char **text, const struct hot_function *function,
                         const struct report *report)
{
    bool computes = function->limits.bound == BOUND_BY_COMPUTE;
    bool is_parallel = report->total.tally.cpu_s > parallel_cpus * report->total.wall_s;
    double rate = computes ? code_mflops(&function->row) / 1e3 : code_gb_per_s(&function->row);
    string_append(text, ", near the limit of %s at %.*f %s%s. There is little to gain there",
                  computes ? "the vector units" : "loads and stores in cache", rate < 10 ? 1 : 0,
                  rate, computes ? "GFLOPS" : "GB/s", is_parallel ? " a thread" : "");
    if (report_busiest_process(report)->cpu.features & CPU_TWO_512_BIT_UNITS &&
        function->row.work[WORK_256_FLOPS] > mostly * function->row.tally.flops)
        string_append(text, ", except by 512-bit vectors");
}

/* With the function that most of its time is in, if that was inlined there. */
static char *name_with_inlined(const struct hot_function *function, const struct stacks *stacks)
{
    char *name = report_function_label(function, NAME_IN_SENTENCE);
    list_each (time, stacks->inlined_times)
        if (time->host == function->frame && time->share > mostly * function->share) {
            char *inlined =
                display_name_fitted(stacks->tree.frames.at[time->frame].label, NAME_IN_SENTENCE);
            string_append(&name, " (%.0f%% in the inlined %s)", percent(time->share), inlined);
            free(inlined);
        }
    return name;
}

static char *place_in_python(const struct hot_function *function, const struct stacks *stacks)
{
    const struct python_line *line = python_hottest_line(function->lines);
    bool has_line = line->number && line->figures.sums.cpu_s > mostly * function->row.tally.cpu_s;
    char *text = string_format("%.0f%% of the CPU time is", percent(function->share));
    if (stacks->tree.frames.at[function->frame].is_imports) {
        string_append(&text, " in imports: see --tree --all.");
        return text;
    }
    append_user_line(&text, " in ",
                     (struct user_line){ function->display_name,
                                         { has_line ? function->file : NULL, line->number } });
    if (has_line && line->callee)
        string_append(&text, ", which calls %s", line->callee);
    string_append(&text, ".");
    return text;
}

static char *place_of(const struct hot_function *function, const struct report *report)
{
    if (function->is_python)
        return place_in_python(function, &report->stacks);
    char *name = name_with_inlined(function, &report->stacks);
    bool is_named_in_libm = function->has_symbol && code_is_in_libm(function);
    char *text = string_format("%.0f%% of the CPU time is in %s%s", percent(function->share), name,
                               is_named_in_libm ? ", in the maths library" : "");
    list_each (loop, report->loops) {
        if (loop->function_id != function->id || !loop->first.file || function->is_packaged ||
            loop->share < mostly * function->share)
            continue;
        char *place = loop_place(loop);
        string_append(&text, ", in the loop at %s", place);
        free(place);
        break;
    }
    if (function->serves_python || function->is_numba)
        append_user_line(&text, ", for ", calling_of_frame(&report->stacks, function->frame).place);
    if (code_is_near_limit(report, function))
        append_limit(&text, function, report);
    string_append(&text, ".");
    free(name);
    return text;
}

/* NULL unless one stands out among those that do not just wait. A Python function has the time of
 * what it calls too, so a native one comes first. */
static const struct hot_function *hottest_function(const struct report *report)
{
    const struct hot_function *python = NULL;
    list_each (function, report->functions) {
        if (tally_mostly_waits(&function->row.tally) || function->is_given_to_callers ||
            function->share < leading_share)
            continue;
        if (!function->is_python)
            return function;
        python = python ? python : function;
    }
    return python;
}

/* Of a library whose time is spread over many functions. */
static char *place_in_library(const struct report *report)
{
    list_each (library, report->libraries) {
        double share = library->row.pacing_s / elapsed_all_s(&report->elapsed);
        if (share < leading_share || !strstr(library->module, ".so") ||
            tally_arithmetic_s(&library->row.tally) < leading_share * library->row.pacing_s)
            continue;
        char *module = string_fitted(library->module, ONE_OF_MANY_NAMES);
        char *text = string_format("%.0f%% of the %s is spread over the functions of %s.",
                                   percent(fmin(share, 1)), report_scope(report), module);
        free(module);
        return text;
    }
    return NULL;
}

/* The activity with the most time, apart from waiting, and the caller that leads in it. */
struct main_activity {
    const struct library_time *leader;
    double share;
};

static struct main_activity find_main_activity(const struct stacks *stacks)
{
    struct main_activity all[ACTIVITIES] = { 0 }, main = { 0 };
    list_each (time, stacks->library_times) {
        struct main_activity *sum = &all[time->activity];
        if (!time->caller || activity_is_parallel(time->activity) ||
            time->activity == ACTIVITY_SPINNING)
            continue;
        sum->leader = sum->leader ? sum->leader : time;
        sum->share += time->share;
        main = sum->share > main.share ? *sum : main;
    }
    return main;
}

static char *advise_on_activity(struct main_activity main, const struct stacks *stacks)
{
    const struct library_time *time = main.leader;
    char *caller = display_name_fitted(stacks_caller_label(stacks, time), ONE_OF_MANY_NAMES);
    char *words = stacks_activity_words(time), *text;
    if (time->share >= one_callers_share * main.share)
        text = string_format("%.0f%% of the CPU time is in %s, %s", percent(time->share), caller,
                             words);
    else
        text =
            string_format("%.0f%% of the CPU time is spent %s, %.0f%% for %s", percent(main.share),
                          activity_names[time->activity].phrase, percent(time->share), caller);
    if (time->above && strcmp(stacks->tree.frames.at[time->above].label, "main") != 0) {
        char *above =
            display_name_fitted(stacks->tree.frames.at[time->above].label, ONE_OF_MANY_NAMES);
        string_append(&text, ", called by %s", above);
        free(above);
    }
    string_append(&text, ".");
    free(words);
    free(caller);
    return text;
}

/* Both are freed. Either may be NULL. */
static char *joined(char *first, char *second)
{
    if (first && second)
        string_append(&first, " %s", second);
    if (first)
        free(second);
    return first ? first : second;
}

/* Time in a library stands beside the user's function, the larger first. What the kernel did is no
 * property of either, whose rates it also bends. */
static char *places_on_cpu(const struct report *report)
{
    if (report->total.tally.samples < least_samples)
        return NULL;
    char *kernel = advice_on_kernel_time(report);
    if (kernel)
        return kernel;
    const struct hot_function *hottest = hottest_function(report);
    struct main_activity activity = find_main_activity(&report->stacks);
    char *own = hottest ? place_of(hottest, report) : NULL;
    if (!activity.leader || activity.share < least_activity_share)
        return own ? own : place_in_library(report);
    char *library = advise_on_activity(activity, &report->stacks);
    return own && activity.share <= hottest->share ? joined(own, library) : joined(library, own);
}

static char *places_with_no_cause(const struct report *report)
{
    char *sleep = advice_on_sleep(report);
    if (sleep && elapsed_share(&report->elapsed, PART_ASLEEP) > 1 - leading_share)
        return sleep;
    return joined(sleep, places_on_cpu(report));
}

/* A function that has more of the time than all the causes together. */
static char *larger_place(const struct report *report)
{
    const double clearly = 1.2;
    const struct hot_function *hottest = hottest_function(report);
    double explained = 0;
    list_each (cause, report->causes)
        explained += cause->is_verdict ? 0 : cause->share;
    if (!hottest || report->total.tally.samples < least_samples)
        return NULL;
    double share = hottest->row.pacing_s / elapsed_all_s(&report->elapsed);
    return share > clearly * explained ? place_of(hottest, report) : NULL;
}

char *advice_for(const struct report *report)
{
    const struct ranked_cause *first = causes_first_in_code(report->causes);
    if (!first)
        return places_with_no_cause(report);
    char *next = larger_place(report);
    list_each (cause, report->causes)
        if (!next && cause > first && !cause->is_verdict &&
            (isnan(cause->saving) ? cause->share > first->share : cause->saving >= second_saving))
            next = string_copy(cause->message);
    return joined(string_copy(first->message), next);
}
