#include "shared/choices.h"

#include "shared/environment.h"

#include <stdio.h>
#include <string.h>

static bool is_field(const char *value, const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    return value && !strncmp(value, start, length) && !value[length];
}

struct choices choices_inherit(char *const *environment, const struct launch *launch)
{
    struct choices choices = { .output = environment_get(environment, ENV_OUTPUT),
                               .run = environment_get(environment, ENV_RUN) };
    const char *job = environment_get(environment, ENV_CHOSEN);
    const char *job_end = job ? strchr(job, ':') : NULL;
    const char *run_end = job_end ? strchr(job_end + 1, ':') : NULL;

    choices.output_is_users =
        choices.output && (!run_end || strcmp(choices.output, run_end + 1) != 0);
    choices.run_is_users =
        choices.run && (!run_end || !is_field(choices.run, job_end + 1, run_end));
    /* A launcher may not pass the job's variable to every node. */
    if (run_end && (!launch->job[0] || is_field(launch->job, job, job_end) ||
                    (job == job_end && launch_job_is_attended(environment)))) {
        snprintf(choices.job, sizeof choices.job, "%.*s", (int)(job_end - job), job);
        return choices;
    }
    memcpy(choices.job, launch->job, sizeof choices.job);
    choices.output = choices.output_is_users ? choices.output : NULL;
    choices.run = choices.run_is_users ? choices.run : NULL;
    return choices;
}

void choices_describe(const struct choices *choices, const char *output, const char *run,
                      char text[CHOSEN_BYTES])
{
    snprintf(text, CHOSEN_BYTES, "%s:%s:%s", choices->job, choices->run_is_users ? "" : run,
             choices->output_is_users ? "" : output);
}
