/* Switches LC_NUMERIC to a decimal comma and keeps it until exit. It writes its
 * own tiny glibc locale, so none needs to be installed.
 * threads: 2
 */
#include "host.h"

#include <locale.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct numeric_file {
    uint32_t magic, count, offsets[6];
    char point[4], separator[4], grouping[4];
    uint32_t wide_point, wide_separator;
    char codeset[16];
};

#define AT(field) offsetof(struct numeric_file, field)

static const struct numeric_file comma_file = { 0x20031115 ^ LC_NUMERIC,
                                                6,
                                                { AT(point), AT(separator), AT(grouping),
                                                  AT(wide_point), AT(wide_separator), AT(codeset) },
                                                ",",
                                                ".",
                                                "\3\3",
                                                ',',
                                                '.',
                                                "ANSI_X3.4-1968" };

static int use_decimal_comma(void)
{
    char root[] = "/tmp/decimal-comma-XXXXXX", directory[64], path[96];
    if (!mkdtemp(root))
        return 0;
    snprintf(directory, sizeof directory, "%s/comma", root);
    snprintf(path, sizeof path, "%s/LC_NUMERIC", directory);
    mkdir(directory, 0700);
    FILE *file = fopen(path, "wb");
    if (file) {
        fwrite(&comma_file, sizeof comma_file, 1, file);
        fclose(file);
    }
    setenv("LOCPATH", root, 1);
    int switched = setlocale(LC_NUMERIC, "comma") != NULL;
    unlink(path);
    rmdir(directory);
    rmdir(root);
    return switched;
}

static void *show_number(void *where)
{
    char text[32];
    compute_for_ms(25);
    snprintf(text, sizeof text, "%.2f", strtod("1234,5", NULL));
    printf("%s: %s\n", (char *)where, text);
    fflush(stdout);
    if (strcmp(text, "1234,50") != 0)
        _exit(1);
    return NULL;
}

static void show_at_exit(void)
{
    show_number((char[]){ "exit handler" });
}

int main(void)
{
    atexit(show_at_exit);
    if (!use_decimal_comma())
        return 1;
    run_thread(show_number, (char[]){ "worker" });
    show_number((char[]){ "main" });
    return 0;
}
