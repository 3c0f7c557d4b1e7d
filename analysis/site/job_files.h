/* Sorts a site's record files into jobs. */
#ifndef TACHO_SITE_JOB_FILES_H
#define TACHO_SITE_JOB_FILES_H

#include "read/inputs.h"
#include "site/site.h"

struct job_file {
    struct input input; /* its path belongs to the inputs */
    /* Alike for the files of one job. Jobs of two users are two jobs, whatever their ids.
     * A file that does not say has NULL until it joins a job. */
    char *key;
    const char *problem; /* why it cannot be used, or NULL */
    bool is_wanted;
};

typedef LIST(struct job_file) job_file_list;

/* Returns them in order of their keys, and names the unusable ones in the site. A damaged file
 * joins the job that its header names, or else the only one in its directory. That job's report
 * then says that it is partial. This is the first half of the progress, which may be NULL. */
job_file_list job_files_sort(struct site *site, const struct inputs *inputs, const char *only_run,
                             void (*progress)(size_t done, size_t total));

void job_files_free(job_file_list *files);

/* The job's or run's name in the key. */
const char *job_file_id(const struct job_file *file);

#endif
