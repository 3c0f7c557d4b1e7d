/* How near the functions are to their roofs, in words. */
#include "render/rates.h"
#include "render/terminal/sections.h"
#include "render/terminal/text.h"
#include "symbols/display_name.h"
#include "util/strings.h"

static void print_share(const struct report *report, const struct hot_function *function, FILE *out)
{
    const struct ceiling *ceiling = &function->ceiling;
    double rate = report->roofline.roofs.rates[ceiling->roof] * (ceiling->is_single ? 2 : 1);
    char *name = report_function_label(function, NAME_IN_SENTENCE);

    terminal_paragraph(out, false, TONE_PLAIN, "%s reaches %s%.0f%% of its roof: %s%s, %.1f %s.",
                       name, bound_words(tally_flops_bound(&function->row.tally)),
                       100 * code_mflops(&function->row) / ceiling->mflops,
                       roof_titles[ceiling->roof], ceiling->is_single ? " in single precision" : "",
                       rate, roof_is_peak(ceiling->roof) ? "GFLOPS" : "GB/s");
    free(name);
}

void lines_of_roofs(const struct report *report, const struct render_options *options, FILE *out)
{
    size_t printed = 0;
    if (!report->roofline.host)
        return;
    list_each (function, report->functions)
        if (function->ceiling.mflops > 0 && (options->everything || !printed)) {
            print_share(report, function, out);
            printed++;
        }
    if (!printed)
        fputs("Shares of the roofs are n/a: they need a function's FLOP rate, and a roof of its "
              "CPU.\n",
              out);
}
