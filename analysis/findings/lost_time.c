#include "findings/lost_time.h"

#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>

static const double least_sleep_s = 0.1;
static const double much_asleep = 0.2;     /* of the elapsed time */
static const double much_in_kernel = 0.35; /* of the CPU time */
static const double named_share = 0.25;    /* of either, for a place to be named */
static const double whole_share = 0.8;     /* and for it to stand alone */

static void append_place(char **text, const char *lead, const struct stacks *stacks,
                         const struct charge *charge)
{
    char *place = stacks_charge_place(stacks, charge, NAME_IN_SENTENCE);
    if (place)
        string_append(text, "%s%s", lead, place);
    free(place);
}

char *advice_on_sleep(const struct report *report)
{
    const struct elapsed *elapsed = &report->elapsed;
    const struct charge *wait = report->stacks.waits.count ? report->stacks.waits.at : NULL;
    double asleep_s = elapsed->part_s[PART_ASLEEP], all_s = elapsed_all_s(elapsed);
    if (asleep_s < fmax(least_sleep_s, much_asleep * all_s))
        return NULL;
    bool is_named = wait && wait->kind != WAIT_UNKNOWN && wait->elapsed_s >= named_share * asleep_s;
    bool is_alone = is_named && wait->elapsed_s >= whole_share * asleep_s;
    char *text = string_format("%.0f%% of the elapsed time is asleep",
                               100 * (is_alone ? wait->elapsed_s : asleep_s) / all_s);
    if (is_named && !is_alone)
        string_append(&text, ": %.0f%%", 100 * wait->elapsed_s / all_s);
    if (is_named) {
        string_append(&text, " %s", wait_kind_names[wait->kind].phrase);
        append_place(&text, ", in ", &report->stacks, wait);
    }
    string_append(&text, ".");
    return text;
}

/* A thread that spins may do so in the kernel. */
char *advice_on_kernel_time(const struct report *report)
{
    const struct tally *total = &report->total.tally;
    const struct charge *most = NULL;
    double kernel_s = total->system_s - (total->cpu_s - tally_working_s(total));
    if (kernel_s < much_in_kernel * total->cpu_s)
        return NULL;
    list_each (time, report->stacks.kernel_times)
        if (!time->kind && time->seconds >= named_share * kernel_s &&
            (!most || time->seconds > most->seconds))
            most = time;
    char *text = string_format("%.0f%% of the CPU time is in the kernel",
                               100 * total->system_s / total->cpu_s);
    if (most && most->seconds < whole_share * total->system_s)
        string_append(&text, ": %.0f%%", 100 * most->seconds / total->cpu_s);
    else if (most)
        string_append(&text, ",");
    if (most) {
        struct charge place = *most;
        place.call = NULL;
        string_append(&text, " for %s", most->call ? most->call : "page faults");
        append_place(&text, " in ", &report->stacks, &place);
    }
    string_append(&text, ".");
    return text;
}
