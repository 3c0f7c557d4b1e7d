#include "report/functions/kept_names.h"

#include "findings/codes.h"
#include "util/files.h"
#include "util/strings.h"

#include <string.h>
#include <unistd.h>

static bool may_save_in(const char *directory, const struct inputs *inputs)
{
    struct stat status;
    const char *named = inputs->directories.count ? inputs->directories.at[0] : NULL;
    size_t length = named ? strlen(named) : 0;
    while (length > 1 && named[length - 1] == '/')
        length--;
    return named && !strncmp(directory, named, length) && !stat(directory, &status) &&
           status.st_uid == geteuid() && !access(directory, W_OK);
}

char *kept_names_find(struct saved_names *names, const struct survey *survey,
                      const struct inputs *inputs)
{
    char *only = NULL;
    bool has_others = false;

    saved_names_drop_unread(names);
    list_each (record, survey->records) {
        char *directory = path_directory(record->input->path);
        saved_names_add_directory(names, directory);
        has_others |= only && strcmp(only, directory) != 0;
        free(only);
        only = directory;
    }
    if (only && !has_others && may_save_in(only, inputs))
        return only;
    free(only);
    return NULL;
}

void kept_names_save(struct saved_names *names, const char *directory, const struct survey *survey,
                     finding_list *findings)
{
    struct stat record;
    if (stat(survey->records.at[0].input->path, &record))
        return;
    int error = saved_names_write(names, directory, record.st_mode & DEFFILEMODE);
    if (error)
        findings_add(findings, FINDING_NAMES_NOT_SAVED,
                     "The functions' names could not be saved in %s: %s. Make room, and report "
                     "again before the program is rebuilt.",
                     directory, strerror(error));
}
