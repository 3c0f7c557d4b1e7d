#include "render/terminal/text.h"

#include "util/strings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { INDENT = 2, FEWEST_COLUMNS = 40 };

bool terminal_wants_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(out)) && !(refusal && *refusal) &&
           !(terminal && !strcmp(terminal, "dumb"));
}

size_t terminal_columns(FILE *out)
{
    const char *given = getenv("COLUMNS");
    struct winsize window = { 0 };
    ioctl(fileno(out), TIOCGWINSZ, &window);
    long columns = given ? strtol(given, NULL, 10) : 0;
    columns = columns > 0 ? columns : window.ws_col ? window.ws_col : SCREEN_COLUMNS;
    return columns < FEWEST_COLUMNS ? FEWEST_COLUMNS : (size_t)columns;
}

/* How much of the text goes on a line: up to a space if there is one, else all that fits. */
static size_t line_length(const char *text, size_t room)
{
    size_t fits = string_bytes_within(text, room), at_space = fits;
    while (text[fits] && at_space && text[at_space] != ' ')
        at_space--;
    return at_space ? at_space : fits;
}

void terminal_wrap(FILE *out, size_t columns, bool colour, enum tone tone, const char *words)
{
    static const char *const escapes[] = { "", "\033[1m", "\033[1;31m", "\033[33m" };
    char *text = string_printable(words, "");

    colour &= tone != TONE_PLAIN;
    for (const char *at = text; *at; at += strspn(at, " ")) {
        int indent = at == text ? 0 : INDENT;
        size_t length = line_length(at, columns - (size_t)indent);
        fprintf(out, "%*s%s%.*s%s\n", indent, "", colour ? escapes[tone] : "", (int)length, at,
                colour ? "\033[0m" : "");
        at += length;
    }
    free(text);
}

void terminal_paragraph(FILE *out, bool colour, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *words = string_format_list(format, arguments);
    va_end(arguments);
    size_t columns = terminal_columns(out);
    terminal_wrap(out, columns < SCREEN_COLUMNS ? columns : SCREEN_COLUMNS, colour, tone, words);
    free(words);
}

void print_and_free(char *text, enum tone tone, const struct render_options *options, FILE *out)
{
    if (text)
        terminal_paragraph(out, options->colour, tone, "%s", text);
    free(text);
}

void print_finding(const struct finding *finding, const struct render_options *options, FILE *out)
{
    static const enum tone tones[] = {
        [LEVEL_VERDICT] = TONE_ALARM, [LEVEL_WARNING] = TONE_WARNING, [LEVEL_NOTE] = TONE_PLAIN
    };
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
