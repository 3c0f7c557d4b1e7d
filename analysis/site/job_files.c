#include "site/job_files.h"

#include "findings/codes.h"
#include "report/survey/survey.h"
#include "util/strings.h"

#include <string.h>

/* The length of the path up to its last slash. */
static size_t directory_bytes(const struct job_file *file)
{
    const char *slash = strrchr(file->input.path, '/');
    return slash ? (size_t)(slash - file->input.path) + 1 : 0;
}

static int by_directory(const void *left, const void *right)
{
    const struct job_file *a = left, *b = right;
    size_t a_bytes = directory_bytes(a), b_bytes = directory_bytes(b);
    return a_bytes != b_bytes ? ORDER(a_bytes, b_bytes)
                              : memcmp(a->input.path, b->input.path, a_bytes);
}

static int by_key(const struct job_file *a, const struct job_file *b)
{
    return strcmp(a->key ? a->key : "", b->key ? b->key : "");
}

static int by_key_then_path(const void *left, const void *right)
{
    const struct job_file *a = left, *b = right;
    return by_key(a, b) ? by_key(a, b) : strverscmp(a->input.path, b->input.path);
}

static char *key_of(const struct process_facts *facts)
{
    return facts->batch_job[0] ? string_format("job %u %s", facts->user, facts->batch_job)
                               : string_format("run %s", facts->run);
}

const char *job_file_id(const struct job_file *file)
{
    return strrchr(file->key, ' ') + 1;
}

static struct job_file examine(const struct input *input, const char *only_run)
{
    struct recording recording;
    struct job_file file = { *input, .problem = input_read(input, &recording), .is_wanted = true };
    if (!file.problem)
        file.input.verified_checksum = recording.checksum;
    if (!file.problem || input_read_origin(input, &recording.process)) {
        file.key = key_of(&recording.process);
        file.is_wanted = survey_wants(&recording.process, only_run);
    }
    recording_free(&recording);
    return file;
}

/* The files are those of one directory. If all that name a job name the same, the rest join it.
 * An input with an error is a directory, and no job's file. */
static void assign_nameless_files(struct job_file *first, const struct job_file *end)
{
    const struct job_file *named = NULL;
    for (const struct job_file *file = first; file < end; file++) {
        if (named && file->key && by_key(named, file))
            return;
        if (file->key && (!named || file->is_wanted))
            named = file;
    }
    for (struct job_file *file = first; named && file < end; file++)
        if (!file->key && !file->input.error) {
            file->key = string_copy(named->key);
            file->is_wanted = named->is_wanted;
        }
}

/* The files are those of one key. A job needs a usable one. */
static void keep_wanted(job_file_list *kept, struct site *site, const struct job_file *first,
                        const struct job_file *end)
{
    bool is_job = false;
    for (const struct job_file *file = first; file < end; file++)
        is_job |= file->is_wanted && !file->problem;
    for (const struct job_file *file = first; file < end; file++) {
        if (file->is_wanted && file->problem && site->unusable_files++ < MAX_NAMED_DAMAGE)
            findings_add(&site->findings, FINDING_DAMAGED_RECORD, "%s is left out: %s.",
                         file->input.path, file->problem);
        if (file->is_wanted && is_job)
            *list_add(kept) = *file;
        else
            free(file->key);
    }
}

job_file_list job_files_sort(struct site *site, const struct inputs *inputs, const char *only_run,
                             void (*progress)(size_t done, size_t total))
{
    job_file_list files = { 0 }, kept = { 0 };
    for (size_t i = 0; i < inputs->files.count; i++) {
        *list_add(&files) = examine(&inputs->files.at[i], only_run);
        if (progress)
            progress(i + 1, 2 * inputs->files.count);
    }
    list_sort(&files, by_directory);
    for (size_t first = 0, end = 0; first < files.count; first = end) {
        while (end < files.count && !by_directory(&files.at[first], &files.at[end]))
            end++;
        assign_nameless_files(&files.at[first], &files.at[end]);
    }
    list_sort(&files, by_key_then_path);
    for (size_t first = 0, end = 0; first < files.count; first = end) {
        while (end < files.count && !by_key(&files.at[first], &files.at[end]))
            end++;
        keep_wanted(&kept, site, &files.at[first], &files.at[end]);
    }
    survey_count_more_damage(site->unusable_files, &site->findings);
    free(files.at);
    return kept;
}

void job_files_free(job_file_list *files)
{
    list_each (file, *files)
        free(file->key);
    free(files->at);
}
