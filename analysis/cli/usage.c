#include "cli/usage.h"

#include "util/strings.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void __attribute__((format(printf, 1, 0))) say(const char *format, va_list arguments)
{
    char *raw = string_format_list(format, arguments), *text = string_printable(raw, "");
    fprintf(stderr, "tacho: %s\n", text);
    free(raw);
    free(text);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static const char *name_at(const char *const *names, size_t stride, size_t index)
{
    return *(const char *const *)((const char *)names + index * stride);
}

static size_t nearest(const char *word, const char *const *names, size_t stride, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count && name_at(names, stride, i); i++)
        if (string_distance(word, name_at(names, stride, i)) <
            string_distance(word, name_at(names, stride, best)))
            best = i;
    return best;
}

size_t usage_choose(const char *what, const char *word, const char *const *names, size_t stride,
                    size_t count)
{
    char *trimmed = string_trimmed(word), *all = NULL;
    size_t best = nearest(trimmed, names, stride, count);
    bool found = !strcasecmp(trimmed, name_at(names, stride, best));
    free(trimmed);
    if (found)
        return best;
    for (size_t i = 0; i < count && name_at(names, stride, i); i++)
        string_append(&all, "%s%s", i ? ", " : "", name_at(names, stride, i));
    refuse("unknown %s '%s'; did you mean '%s'? The choices are: %s", what, word,
           name_at(names, stride, best), all);
}

double usage_number(const char *option, const char *text, const char *unit)
{
    char *end;
    double value = strtod(text, &end);
    char *rest = string_trimmed(end);
    bool is_whole = end != text && (!*rest || !strcasecmp(rest, unit));
    free(rest);
    if (!is_whole || !isfinite(value) || value < 0)
        refuse("%s takes a number that is not negative, written like 1.5 or 2e12, not '%s'", option,
               text);
    return value;
}

int usage_next_option(const struct usage *usage, int argc, char **argv)
{
    opterr = 0;
    int key = getopt_long(argc, argv, usage->short_options, usage->options, NULL);
    const char *given = argv[optind - 1];
    if (key == 'h') {
        fputs(usage->help, stdout);
        exit(finish_output(EXIT_SUCCESS));
    }
    if (key == ':')
        refuse("%s needs a value; see 'tacho %s --help'", given, argv[0]);
    if (key == '?' && strncmp(given, "--", 2) != 0)
        refuse("unknown option '-%c'; see 'tacho %s --help'", optopt, argv[0]);
    if (key == '?') {
        char *name = string_format("%.*s", (int)strcspn(given + 2, "="), given + 2);
        size_t best = nearest(name, &usage->options->name, sizeof *usage->options, SIZE_MAX);
        refuse("unknown option '%s'; did you mean '--%s'?", given, usage->options[best].name);
    }
    return key;
}

int finish_output(int status)
{
    if (!fflush(stdout) && !ferror(stdout))
        return status;
    complain("cannot write the output: %s", strerror(errno));
    return EXIT_FAILURE;
}
