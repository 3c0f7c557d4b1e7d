#include "util/files.h"

#include "util/strings.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *path_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? string_format("%.*s", (int)(slash - path) + (slash == path), path)
                 : string_format(".");
}

char *file_line_after(const char *directory, const char *name, const char *key)
{
    char *path = string_format("%s/%s", directory, name), *line = NULL, *rest = NULL;
    FILE *file = fopen(path, "re");
    size_t capacity = 0;

    while (file && !rest && getline(&line, &capacity, file) > 0)
        if (!strncmp(line, key, strlen(key)))
            rest = string_trimmed(line + strlen(key));
    if (file)
        fclose(file);
    free(line);
    free(path);
    return rest;
}

double file_number_after(const char *directory, const char *name, const char *key)
{
    char *text = file_line_after(directory, name, key), *end = text;
    double number = text ? strtod(text, &end) : NAN;
    number = end == text ? NAN : number;
    free(text);
    return number;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

bool remove_tree(const char *path)
{
    enum { OPEN_DIRECTORIES = 4 };
    return !nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}
