/* <ctype.h> and strtod are avoided: they follow the profiled program's locale. */
#include "shared/environment.h"

#include "shared/ascii.h"

#include <string.h>

#define SPACES " \t\r\n"
#define SEPARATORS "," SPACES

const char *const flops_mode_names[FLOPS_MODES] = { "auto", "counters", "blas",
                                                    "code", "off",      "light" };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word(const char *text, const char *word)
{
    for (text += strspn(text, SPACES); *word; text++, word++)
        if (ascii_lower(*text) != *word)
            return false;
    return !text[strspn(text, SPACES)];
}

const char *environment_get(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        if (entry[0] == name[0] && !strncmp(entry, name, length) && entry[length] == '=')
            return entry[length + 1] ? entry + length + 1 : NULL;
    }
    return NULL;
}

size_t list_next(const char **cursor, const char **item)
{
    if (!*cursor)
        return 0;
    *item = *cursor + strspn(*cursor, SEPARATORS);
    size_t length = strcspn(*item, SEPARATORS);
    *cursor = *item + length;
    return length;
}

bool parse_interval(const char *text, uint32_t *microseconds)
{
    enum { MIN_US = 1000, MAX_US = 60000000 };
    uint64_t value = 0;
    bool nonzero = false;

    text += strspn(text, SPACES);
    if (!is_digit(*text))
        return false;
    for (; is_digit(*text) && value <= MAX_US; text++)
        value = value * 10 + (uint64_t)(*text - '0') * 1000;
    if (*text == '.')
        for (unsigned scale = 100; is_digit(*++text); scale /= 10) {
            value += (uint64_t)(*text - '0') * scale;
            nonzero |= *text != '0';
        }
    if (!is_word(text, "") && !is_word(text, "ms"))
        return false;
    if (value > MAX_US || ((value || nonzero) && value < MIN_US))
        return false;
    *microseconds = (uint32_t)value;
    return true;
}

bool parse_flops_mode(const char *text, enum flops_mode *mode)
{
    for (enum flops_mode candidate = 0; candidate < FLOPS_MODES; candidate++)
        if (is_word(text, flops_mode_names[candidate])) {
            *mode = candidate;
            return true;
        }
    return false;
}

bool parse_record_mode(const char *text, unsigned *mode)
{
    unsigned value = 0;
    for (text += strspn(text, SPACES); *text >= '0' && *text <= '7' && value <= 0777; text++)
        value = value * 8 + (unsigned)(*text - '0');
    if (!is_word(text, "") || value > 0777 || (value & 0600) != 0600)
        return false;
    *mode = value & 0666;
    return true;
}

bool parse_switch(const char *text)
{
    return text && !is_word(text, "") && !is_word(text, "0") && !is_word(text, "no") &&
           !is_word(text, "false") && !is_word(text, "off");
}

static bool is_raw_code(const char *name, size_t length)
{
    return length > 1 && ascii_lower(name[0]) == 'r' &&
           strspn(name + 1, "0123456789abcdefABCDEFx") == length - 1;
}

void normalise_event_name(char *name)
{
    while (*name) {
        size_t length = strcspn(name, ":");
        bool is_pmu = !strncmp(name + length, "::", 2);
        bool is_modifier = length == 1 || memchr(name, '=', length);
        bool keep_small = is_pmu || is_modifier || is_raw_code(name, length);
        for (; length; length--, name++)
            *name = keep_small ? ascii_lower(*name) : ascii_upper(*name);
        name += strspn(name, ":");
    }
}
