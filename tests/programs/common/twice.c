/* A preload that runs a program's main, and then runs it again in a forked child, whose stdout goes
 * to the file out.PID. The child inherits the counted code, so its counts lack nothing. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int main_fn(int, char **, char **);
typedef int start_fn(main_fn *, int, char **, void *, void *, void *, void *);

enum { OMP_PAUSE_SOFT = 1 };

extern int omp_pause_resource_all(int kind) __attribute__((weak));
extern int kmp_get_blocktime(void) __attribute__((weak));
start_fn __libc_start_main; /* NOLINT(bugprone-reserved-identifier) */

static main_fn *own_main;

static int main_twice(int argc, char **argv, char **environment)
{
    int status = own_main(argc, argv, environment);
    if (status || fflush(NULL))
        return 1;
    /* libgomp's threads would not survive the fork. libomp needs no pause, and after one its exit
     * can wait for ever for a worker that it does not wake. */
    if (omp_pause_resource_all && !kmp_get_blocktime)
        omp_pause_resource_all(OMP_PAUSE_SOFT);
    if (fork())
        return wait(&status) < 0 || status;

    char name[32];
    snprintf(name, sizeof name, "out.%d", getpid());
    return !freopen(name, "w", stdout) || own_main(argc, argv, environment);
}

int __libc_start_main(main_fn *program, int argc, char **argv, void *init, void *fini,
                      void *loader_fini, void *stack_end)
{
    own_main = program;
    return ((start_fn *)dlsym(RTLD_NEXT, __func__))(main_twice, argc, argv, init, fini, loader_fini,
                                                    stack_end);
}
