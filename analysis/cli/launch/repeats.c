#include "cli/launch/repeats.h"

#include "cli/messages.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITER_PATIENCE_MS = 100 };

/* What is waiting in stdin, if that is a pipe. */
static int piped_bytes(int patience_ms)
{
    struct stat status;
    int bytes = 0;
    if (fstat(STDIN_FILENO, &status) || !S_ISFIFO(status.st_mode))
        return 0;
    poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, patience_ms);
    ioctl(STDIN_FILENO, FIONREAD, &bytes);
    return bytes;
}

struct supervised repeats_run(char **command, unsigned count, const struct destination *destination)
{
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    int piped = piped_bytes(WRITER_PATIENCE_MS);
    for (unsigned number = 1;; number++) {
        destination_export_repeat(destination, number);
        struct supervised run = supervisor_run(command, number < count);
        if (number == count)
            return run;
        const char *obstacle = run.wait_status       ? "the command failed"
                               : run.was_told_to_end ? "a signal came"
                               : piped_bytes(0) < piped
                                   ? "the command has used up a pipe; give it a file, with <"
                                   : NULL;
        if (obstacle) {
            complain("stopping after run %u of %u: %s", number, count, obstacle);
            return run;
        }
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
    }
}
