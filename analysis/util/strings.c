#include "util/strings.h"

#include "shared/hash.h"
#include "util/list.h"

#include <ctype.h>
#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

void strings_initialise(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

char *string_format_list(const char *format, va_list arguments)
{
    char *text;
    return must_exist(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *string_copy(const char *text)
{
    return text ? must_exist(strdup(text)) : NULL;
}

char *string_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void string_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = string_format_list(format, arguments), *head = *text;
    va_end(arguments);
    *text = string_format("%s%s", head ? head : "", tail);
    free(head);
    free(tail);
}

/* The length of the character at text, or 0 if there is no valid one. */
static size_t decode(const char *text, wchar_t *character)
{
    enum { LAST_CODE_POINT = 0x10ffff };
    if ((unsigned char)*text < 0x80) {
        *character = (unsigned char)*text;
        return *text ? 1 : 0;
    }
    size_t length = mbrtowc(character, text, strnlen(text, 4), &(mbstate_t){ 0 });
    return length <= 4 && *character <= LAST_CODE_POINT ? length : 0;
}

/* These would reorder the figures beside them. */
static bool steers_direction(wchar_t character)
{
    return character == 0x061c || character == 0x200e || character == 0x200f ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static bool is_printable(wchar_t character)
{
    return iswprint((wint_t)character) && !steers_direction(character);
}

size_t string_control_at(const char *text, unsigned *code_point)
{
    wchar_t character;
    size_t length = decode(text, &character);
    if (!length || is_printable(character))
        return 0;
    *code_point = (unsigned)character;
    return length;
}

static char *escaped(const char *text, const char *kept_controls)
{
    char *result = allocate(4 * strlen(text) + 1, 1), *to = result;
    while (*text) {
        wchar_t character;
        size_t length = decode(text, &character);
        if (length && (!kept_controls || is_printable(character) || strchr(kept_controls, *text))) {
            to = mempcpy(to, text, length);
            text += length;
        } else {
            to += sprintf(to, "\\x%02x", (unsigned char)*text++);
        }
    }
    return must_exist(realloc(result, (size_t)(to - result) + 1));
}

char *string_from_bytes(const char *bytes)
{
    return escaped(bytes, NULL);
}

char *string_from_part(const char *bytes, size_t length)
{
    char *copy = must_exist(strndup(bytes, length)), *text = string_from_bytes(copy);
    free(copy);
    return text;
}

char *string_from_field(const char *field, size_t size)
{
    static const size_t unfinished = (size_t)-2;
    size_t length = strlen(field), last = length;
    while (last && ((unsigned char)field[--last] & 0xc0) == 0x80)
        continue;
    if (length + 1 == size && mbrlen(field + last, length - last, &(mbstate_t){ 0 }) == unfinished)
        length = last;
    char *whole_characters = string_format("%.*s", (int)length, field);
    char *text = string_from_bytes(whole_characters);
    free(whole_characters);
    return text;
}

char *string_printable(const char *text, const char *kept)
{
    return escaped(text, kept);
}

/* Advances over as much of text as fits in `limit` columns, and returns the columns taken. */
static size_t measure(const char **text, const char *end, size_t limit)
{
    size_t columns = 0;
    while (*text < end) {
        wchar_t character = 0;
        size_t length = decode(*text, &character);
        size_t width = length && wcwidth(character) >= 0 ? (size_t)wcwidth(character) : 1;
        if (columns + width > limit)
            break;
        columns += width;
        *text += length ? length : 1;
    }
    return columns;
}

size_t string_columns(const char *text, size_t bytes)
{
    return measure(&text, text + bytes, (size_t)-1);
}

size_t string_bytes_within(const char *text, size_t columns)
{
    const char *cut = text;
    measure(&cut, text + strlen(text), columns);
    return (size_t)(cut - text);
}

bool string_begins_with(const char *text, const char *start)
{
    return text && !strncmp(text, start, strlen(start));
}

char *string_of_bytes(double bytes)
{
    static const char *const units[] = { "B", "kB", "MB", "GB", "TB", "PB" };
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    return string_format("%.*f %s", unit && bytes < 99.95, bytes, units[unit]);
}

char *string_trimmed(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return string_format("%.*s", (int)length, text);
}

char *string_fitted(const char *text, size_t columns)
{
    char *whole = string_printable(text, "");
    if (string_columns(whole, strlen(whole)) <= columns)
        return whole;
    size_t kept = string_bytes_within(whole, columns > 3 ? columns - 3 : 0);
    char *fitted = string_format("%.*s...", (int)kept, whole);
    free(whole);
    return fitted;
}

char *string_shell_word(const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at && strchr("%+,-./:=@_", *at)))
        at++;
    if (*text && !*at)
        return string_copy(text);

    char *word = allocate(4 * strlen(text) + 3, 1), *to = stpcpy(word, "'");
    for (; *text; text++)
        to = *text == '\'' ? stpcpy(to, "'\\''") : mempcpy(to, text, 1);
    *to = '\'';
    return word;
}

size_t string_distance(const char *a, const char *b)
{
    size_t length = strlen(b), *costs = allocate(length + 1, sizeof *costs);
    for (size_t j = 0; j <= length; j++)
        costs[j] = j;
    for (; *a; a++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t change =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            size_t skip = 1 + (costs[j] < costs[j - 1] ? costs[j] : costs[j - 1]);
            diagonal = costs[j];
            costs[j] = change < skip ? change : skip;
        }
    }
    size_t distance = costs[length];
    free(costs);
    return distance;
}

uint64_t string_hash(const char *text)
{
    uint64_t hash = 0;
    for (size_t left = strlen(text), taken; left; left -= taken, text += taken) {
        uint64_t word = 0;
        taken = left < sizeof word ? left : sizeof word;
        memcpy(&word, text, taken);
        hash = hash_add(hash, word);
    }
    return hash;
}
