/* hindered_child WAY: forks a child that spins for 0.3 s, after making it hard to write a record.
 *
 *   soft-limit, hard-limit   no descriptor is free under that limit
 *   file-size                no file may grow, as on a full disk
 *   setuid, setuid-exec      the child belongs to another user, and may exec first */
#include "../common/spin.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, STANDARD_DESCRIPTORS = 3 };

static int hinder(const char *way)
{
    struct rlimit limit;
    if (!strncmp(way, "setuid", strlen("setuid")))
        return setuid(NOBODY);
    if (!strcmp(way, "file-size"))
        return setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = STANDARD_DESCRIPTORS;
    if (!strcmp(way, "hard-limit"))
        limit.rlim_max = STANDARD_DESCRIPTORS;
    return setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv)
{
    struct rlimit in_parent, in_child;
    int status;
    if (argc < 2) {
        spin(0.3);
        return 0;
    }
    if (hinder(argv[1]) || getrlimit(RLIMIT_NOFILE, &in_parent))
        return 2;
    if (fork())
        return wait(&status) < 0 || status;
    if (!strcmp(argv[1], "setuid-exec"))
        return execl(argv[0], argv[0], NULL);
    spin(0.3);
    return getrlimit(RLIMIT_NOFILE, &in_child) || in_child.rlim_cur != in_parent.rlim_cur;
}
