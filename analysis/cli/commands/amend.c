/* For tacho-collect alone: tacho amend-records [--just-ended] RECORD... */
#include "read/amend.h"

#include "cli/commands/commands.h"
#include "shared/launch.h"
#include "util/clock.h"

#include <string.h>
#include <unistd.h>

int command_amend(int argc, char **argv)
{
    struct launch launch;
    launch_identify(environ, &launch);
    bool has_just_ended = argc > 1 && !strcmp(argv[1], "--just-ended");
    struct amendment amendment = { .batch_job = launch.job[0] ? launch.job : NULL,
                                   .gone_by_unix_ns = has_just_ended ? clock_unix_ns() : 0 };
    for (int i = 1 + has_just_ended; i < argc; i++)
        amend_record(argv[i], &amendment);
    return EXIT_SUCCESS;
}
