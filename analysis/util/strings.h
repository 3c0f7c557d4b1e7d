/* Text that is safe to show. Every result is allocated, and the caller's to free. */
#ifndef TACHO_UTIL_STRINGS_H
#define TACHO_UTIL_STRINGS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes output the same in every locale: UTF-8 text and C numbers. Call it first. */
void strings_initialise(void);

/* NULL for NULL. */
char *string_copy(const char *text);

char *string_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *string_format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

/* Adds to *text, which may be NULL. */
void string_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Valid UTF-8 from any bytes: each stray one becomes \xNN. */
char *string_from_bytes(const char *bytes);

/* The same, from so many bytes at most. */
char *string_from_part(const char *bytes, size_t length);

/* The same, from a field of this size that may have cut the text in the middle of a character. */
char *string_from_field(const char *field, size_t size);

/* Valid UTF-8, with control characters written as \xNN too, apart from those in `kept`. */
char *string_printable(const char *text, const char *kept);

/* The length of the text's first character if string_printable would escape it, or else 0. */
size_t string_control_at(const char *text, unsigned *code_point);

/* Printable, and cut with "..." to at most this many terminal columns. */
char *string_fitted(const char *text, size_t columns);

/* Returns the terminal columns that printable text takes. */
size_t string_columns(const char *text, size_t bytes);

/* How many of its first bytes fit in this many columns. */
size_t string_bytes_within(const char *text, size_t columns);

/* What a regular noun ends in after this count. It is not allocated. */
static inline const char *string_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* False for a NULL text. */
bool string_begins_with(const char *text, const char *start);

/* Such as "16.4 MB", in powers of 1,000. */
char *string_of_bytes(double bytes);

/* Without the white space around it. */
char *string_trimmed(const char *text);

/* As one word for a shell. */
char *string_shell_word(const char *text);

/* How many single-letter edits turn one into the other, ignoring letter case. */
size_t string_distance(const char *a, const char *b);

uint64_t string_hash(const char *text);

#endif
