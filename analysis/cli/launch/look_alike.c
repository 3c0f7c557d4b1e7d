#include "cli/launch/look_alike.h"

#include "shared/environment.h"
#include "util/strings.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

#define NAME "witness"

/* Linux shows at most a page of a title. */
enum { TITLE_BYTES = 4096, LINE_BYTES = TITLE_BYTES - sizeof NAME ": ", PROC_PATH_BYTES = 32 };

static int note_loader(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    if (object->dlpi_addr && object->dlpi_addr == getauxval(AT_BASE))
        *(const char **)path = object->dlpi_name;
    return 0;
}

/* pidof and killall also go by /proc/PID/exe. That is the loader if the loader is run by name. */
void look_alike_exec(pid_t command, char *const *arguments)
{
    const char *loader = NULL;
    char *own = realpath("/proc/self/exe", NULL), *pid = string_format("%d", command);
    char line[LINE_BYTES + 1] = "", room[TITLE_BYTES + 1];
    for (size_t used = 0; *arguments && used < LINE_BYTES; arguments++)
        used += (size_t)snprintf(line + used, sizeof line - used, used ? " %s" : "%s", *arguments);
    snprintf(room, sizeof room, "%*s", TITLE_BYTES, "");
    dl_iterate_phdr(note_loader, &loader);
    unsetenv("LD_PRELOAD");
    setenv(ENV_DISABLE, "1", 1); /* in case the system preloads our library */
    if (loader && own)
        execl(loader, NAME, own, LOOK_ALIKE_COMMAND, pid, line, room, NULL);
    free(pid);
    free(own);
}

static void set_title(char *title, const char *line)
{
    snprintf(title, TITLE_BYTES, NAME ": %s", line);
}

struct look_alike look_alike_begin(int argc, char **argv)
{
    /* The loader has dropped its own name from argv, but the text still lies before ours. */
    char *title = argv[0] - sizeof NAME, line[LINE_BYTES + 1];
    if (argc != 5 || strlen(argv[4]) != TITLE_BYTES || memcmp(title, NAME, sizeof NAME) != 0)
        return (struct look_alike){ 0, NULL };
    pid_t command = (pid_t)strtol(argv[2], NULL, 10);
    snprintf(line, sizeof line, "%s", argv[3]);
    /* If the arguments do not end with a 0, Linux shows them only up to the first 0. */
    memset(title, 0, (size_t)(argv[4] - title) + TITLE_BYTES);
    argv[4][TITLE_BYTES] = ' ';
    set_title(title, line);
    prctl(PR_SET_NAME, NAME);
    return (struct look_alike){ command, title };
}

void look_alike_update(void *context)
{
    const struct look_alike *self = context;
    char path[PROC_PATH_BYTES], line[LINE_BYTES + 1];
    snprintf(path, sizeof path, "/proc/%d/cmdline", self->command);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t length = read(fd, line, LINE_BYTES);
    close(fd);
    if (length < 0)
        return;
    while (length && !line[length - 1])
        length--;
    line[length] = '\0';
    while (length--)
        if (!line[length])
            line[length] = ' ';
    set_title(self->title, line);
}
