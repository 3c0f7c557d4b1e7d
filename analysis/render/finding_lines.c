#include "render/finding_lines.h"

#include "render/terminal.h"

void print_finding(const struct finding *finding, const struct render_options *options, FILE *out)
{
    static const enum tone tones[] = { [FINDING_VERDICT] = TONE_ALARM,
                                       [FINDING_WARNING] = TONE_WARNING,
                                       [FINDING_NOTE] = TONE_PLAIN };
    terminal_paragraph(out, options->colour, tones[finding->level], "%s: %s", finding->code,
                       finding->message);
}

void print_findings_of_level(finding_list findings, enum finding_level level,
                             const struct render_options *options, FILE *out)
{
    list_each (finding, findings)
        if (finding->level == level)
            print_finding(finding, options, out);
}
