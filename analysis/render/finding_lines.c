#include "render/finding_lines.h"

#include "render/terminal.h"

void print_findings_of_level(const struct report *report, enum finding_level level,
                             const struct render_options *options, FILE *out)
{
    enum tone tone = level == FINDING_VERDICT   ? TONE_ALARM
                     : level == FINDING_WARNING ? TONE_WARNING
                                                : TONE_PLAIN;
    list_each (finding, report->findings)
        if (finding->level == level)
            terminal_paragraph(out, options->colour, tone, "%s: %s", finding->code,
                               finding->message);
}
