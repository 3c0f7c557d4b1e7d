#include "cli/launch/closing_report.h"

#include "cli/merge.h"
#include "cli/messages.h"
#include "findings/codes.h"
#include "render/formats.h"
#include "render/terminal/text.h"
#include "util/strings.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Prints the paths as shell words on one line, however long, so that they can be pasted. */
static void print_paths(char *const *paths, size_t count)
{
    fputs("Records:", stderr);
    for (size_t i = 0; i < count; i++) {
        char *word = string_shell_word(paths[i]), *printable = string_printable(word, "");
        fprintf(stderr, " %s", printable);
        free(printable);
        free(word);
    }
    fputc('\n', stderr);
}

static bool has_process(const struct report *report, pid_t pid)
{
    list_each (process, report->processes)
        if (process->pid == (uint32_t)pid)
            return true;
    return false;
}

static void amend_records(char *const *paths, size_t count, struct amendment amendment,
                          const char *run)
{
    struct inputs inputs = { 0 };
    amendment.run = run;
    for (size_t i = 0; i < count && (amendment.gone_by_unix_ns || amendment.stops->end_unix_ns);
         i++)
        inputs_add(&inputs, paths[i]);
    list_each (input, inputs.files)
        amend_record(input->path, &amendment);
    inputs_free(&inputs);
}

static void report_on(struct destination *destination, pid_t expected,
                      const struct amendment *amendment, bool is_quiet)
{
    struct build_options options = build_defaults();
    struct render_options render = { .colour = terminal_wants_colour(stderr) };
    char *paths[] = { destination->directory, destination->staging };
    struct report report = { 0 };

    /* An empty staging directory is removed. Otherwise it holds the records of killed processes. */
    bool is_staged =
        destination->staging[0] && rmdir(destination->staging) && !access(paths[1], F_OK);
    int error = destination_test(destination->directory);
    size_t first = error == ENOENT, count = (is_staged ? 2 : 1) - first;
    options.only_run = destination->run;
    amend_records(paths + first, count, *amendment, destination->run);
    if (count && !merge_records(&report, paths + first, count, options) && !is_quiet) {
        fputc('\n', stderr);
        render_table(&report, &render, stderr);
        print_paths(paths + first, count);
    }
    if (error && error != ENOENT)
        complain("records may be missing: %s can no longer be written: %s", paths[0],
                 strerror(error));
    else if (error)
        complain("records are missing: %s was removed during the run", paths[0]);
    else if (expected && report.runs.count < 2 &&
             !findings_have(report.findings, FINDING_FAILED_REPEAT) &&
             !has_process(&report, expected))
        complain("records are missing: the command's own was removed from %s, or it ended before "
                 "one could be made",
                 paths[0]);
    report_free(&report);
}

/* The report is made in a child, so that running out of memory cannot change our exit status. */
void closing_report(struct destination *destination, pid_t expected,
                    const struct amendment *amendment, bool is_quiet)
{
    pid_t reporter = fork();
    if (reporter > 0)
        waitpid(reporter, NULL, 0);
    else
        report_on(destination, expected, amendment, is_quiet);
    if (!reporter)
        exit(EXIT_SUCCESS);
}
