#include "read/fallbacks.h"

#include "shared/directory.h"
#include "util/strings.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_among(const struct input *file, const struct inputs *inputs)
{
    list_each (input, inputs->files)
        if (!strcmp(basename(input->path), basename(file->path)))
            return true;
    return false;
}

static bool may_hold_other_records(const char *directory, const struct inputs *inputs)
{
    struct inputs found = { 0 };
    bool may_hold = inputs_add(&found, directory);
    list_each (file, found.files)
        may_hold = may_hold || !is_among(file, inputs);
    inputs_free(&found);
    return may_hold;
}

/* File times may be rounded down to the second. */
static bool is_directory_changed_since(const char *path, uint64_t unix_ns)
{
    struct stat status;
    return !lstat(path, &status) && S_ISDIR(status.st_mode) &&
           status.st_mtime + 1 >= (time_t)(unix_ns / 1000000000);
}

char *fallbacks_find(const char *run, uint64_t since_unix_ns, const struct inputs *inputs)
{
    const char *temporary = directory_temporary(environ);
    char *words = NULL;
    DIR *listing = opendir(temporary);
    if (!listing)
        return NULL;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!directory_is_fallback(entry->d_name, run))
            continue;
        char *path = string_format("%s/%s", temporary, entry->d_name);
        char *word = string_shell_word(path);
        if (is_directory_changed_since(path, since_unix_ns) && may_hold_other_records(path, inputs))
            string_append(&words, "%s%s", words ? " " : "", word);
        free(word);
        free(path);
    }
    closedir(listing);
    return words;
}
