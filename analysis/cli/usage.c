#include "cli/usage.h"

#include "cli/messages.h"
#include "util/list.h"
#include "util/strings.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *name_at(const char *const *names, size_t stride, size_t index)
{
    return *(const char *const *)((const char *)names + index * stride);
}

/* A slip of one letter in three, two letters swapped, or the beginning of the name. */
static bool is_near(const char *word, const char *name)
{
    size_t length = strlen(word), distance = string_distance(word, name);
    bool is_swap = distance == 2 && length == strlen(name) && strspn(word, name) == length;
    return distance <= (length + 1) / 3 || is_swap ||
           (length > 1 && !strncasecmp(word, name, length));
}

/* NULL if none is near. */
static const char *nearest(const char *word, const char *const *names, size_t stride, size_t count)
{
    const char *best = NULL, *name;
    for (size_t i = 0; i < count && (name = name_at(names, stride, i)); i++)
        if (is_near(word, name) &&
            (!best || string_distance(word, name) < string_distance(word, best)))
            best = name;
    return best;
}

size_t usage_choose(const char *what, const char *word, const char *const *names, size_t stride,
                    size_t count)
{
    char *trimmed = string_trimmed(word), *all = NULL;
    const char *meant = nearest(trimmed, names, stride, count);
    bool is_exact = meant && !strcasecmp(trimmed, meant);
    free(trimmed);
    for (size_t i = 0; is_exact && i < count; i++)
        if (name_at(names, stride, i) == meant)
            return i;
    for (size_t i = 0; i < count && name_at(names, stride, i); i++)
        string_append(&all, "%s%s", i ? ", " : "", name_at(names, stride, i));
    if (meant)
        refuse("unknown %s '%s'; did you mean '%s'? The choices are: %s", what, word, meant, all);
    refuse("unknown %s '%s'. The choices are: %s", what, word, all);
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

unsigned usage_count(const char *option, const char *text, unsigned most)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (end[strspn(end, " \t\r\n")] || count < 1 || count > most)
        refuse("%s takes a whole number from 1 to %u, not '%s'", option, most, text);
    return (unsigned)count;
}

unsigned usage_top(const char *text)
{
    enum { MOST_ROWS = 1000000 };
    return usage_count("--top", text, MOST_ROWS);
}

double usage_total_flops(const char *text)
{
    double flops = usage_number("--total-flops", text, "");
    if (flops == 0)
        refuse("--total-flops must be more than 0");
    return flops;
}

enum format usage_format(const char *word, unsigned offered)
{
    struct {
        const char *name;
        enum format format;
    } choices[FORMATS] = { 0 };
    size_t count = 0;
    for (enum format format = 0; format < FORMATS; format++)
        if (offered >> format & 1) {
            choices[count].name = format_names[format];
            choices[count++].format = format;
        }
    return choices[usage_choose("format", word, &choices->name, sizeof *choices, count)].format;
}

/* The option that is near a word such as --name=value, with any number of dashes; or NULL. */
static const char *nearest_option(const struct usage *usage, const char *word, bool *is_exact)
{
    word += strspn(word, "-");
    char *name = string_format("%.*s", (int)strcspn(word, "="), word);
    const char *best = nearest(name, &usage->options->name, sizeof *usage->options, SIZE_MAX);
    *is_exact = best && !strcmp(name, best);
    free(name);
    return best;
}

static const char *long_name_of(const struct usage *usage, int key)
{
    const struct option *option = usage->options;
    while (option->name && option->val != key)
        option++;
    return option->name;
}

static const char *next_option_word(int argc, char **argv)
{
    for (int i = optind; i < argc; i++)
        if (argv[i][0] == '-' && argv[i][1])
            return argv[i];
    return "";
}

/* getopt takes the next word as a value even if it is the next option. */
static bool is_no_value(const char *value)
{
    return value && (!*value || !strncmp(value, "--", 2));
}

int usage_next_option(const struct usage *usage, int argc, char **argv)
{
    const char *word = next_option_word(argc, argv);
    bool is_long = !strncmp(word, "--", 2), is_exact;
    const char *meant = nearest_option(usage, word, &is_exact);

    opterr = 0;
    int key = getopt_long(argc, argv, usage->short_options, usage->options, NULL);
    if (key == -1)
        return key;
    if (key == 'h') {
        fputs(usage->help, stdout);
        exit(finish_output(EXIT_SUCCESS));
    }
    if (key == '?' && is_long && is_exact)
        refuse("--%s takes no value", meant);
    if (key == '?' && is_long && !meant)
        refuse("unknown option '%s'; see 'tacho %s --help'", word, argv[0]);
    /* A long option with one dash is refused, since getopt would read -symbols as -s ymbols. */
    if (is_long ? key == '?' : is_exact)
        refuse("unknown option '%s'; did you mean '--%s'?", word, meant);
    if (key == '?')
        refuse("unknown option '-%c'; see 'tacho %s --help'", optopt, argv[0]);
    if (key == ':' || is_no_value(optarg))
        refuse("--%s needs a value; see 'tacho %s --help'",
               long_name_of(usage, key == ':' ? optopt : key), argv[0]);
    return key;
}
