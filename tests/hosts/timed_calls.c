/* Calls that tacho times give their own results and errno, can be cancelled, and leave the robust
 * mutexes of a process that dies to the kernel.
 * threads: any
 */
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static int ends[2];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static _Atomic int cleanups;

static void clean_up(void *mutex)
{
    cleanups++;
    if (mutex)
        pthread_mutex_unlock(mutex);
}

static void *read_stream(void *arg)
{
    char line[8];
    pthread_cleanup_push(clean_up, NULL);
    arg = fgets(line, sizeof line, arg);
    pthread_cleanup_pop(0);
    return arg;
}

static void *wait_on_condition(void *arg)
{
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(clean_up, &lock);
    for (;;)
        pthread_cond_wait(&never, &lock);
    pthread_cleanup_pop(0);
    return arg;
}

static bool is_cancelled(void *(*body)(void *), void *arg)
{
    int before = cleanups;
    pthread_t thread = start_thread(body, arg);
    usleep(20000);
    pthread_cancel(thread);
    return join_thread(thread) == PTHREAD_CANCELED && cleanups == before + 1;
}

static void check_results(void)
{
    struct stat status;
    char bytes[4] = "";
    sem_t semaphore;
    int file = open("made", O_RDWR | O_CREAT, 0400);

    check("open passes its mode on", !stat("made", &status) && (status.st_mode & 0777) == 0400);
    check("an offset arrives whole",
          pwrite(file, "abc", 3, 1L << 20) == 3 &&
              preadv(file, &(struct iovec){ bytes, 3 }, 1, 1L << 20) == 3 && !strcmp(bytes, "abc"));
    check("fcntl passes a pointer on",
          !fcntl(file, F_SETLKW, &(struct flock){ .l_type = F_WRLCK }) && !unlink("made"));
    check("a failure has its errno", read(-1, bytes, 1) == -1 && errno == EBADF);
    check("also through syscall", syscall(SYS_read, -1, bytes, 1) == -1 && errno == EBADF);
    check("a pointer comes back whole", !fopen("missing", "r") && errno == ENOENT);
    errno = EDOM;
    sem_init(&semaphore, 0, 1);
    check("success keeps errno", !usleep(2000) && !sem_wait(&semaphore) && errno == EDOM);
}

static bool dead_owner_is_noticed(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutex_t *mutex = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require("mmap", mutex != MAP_FAILED);
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
    pid_t child = fork();
    if (!child) {
        usleep(2000);
        pthread_mutex_lock(mutex);
        compute_for_ms(30);
        _exit(0);
    }
    return wait_for(child) == 0 && pthread_mutex_lock(mutex) == EOWNERDEAD;
}

int main(void)
{
    require("pipe", !pipe(ends));
    compute_for_ms(30);
    check_results();
    check("a stream's read is cancelled", is_cancelled(read_stream, fdopen(ends[0], "r")));
    check("so is a wait on a condition", is_cancelled(wait_on_condition, NULL));
    check("a robust mutex tells of its dead owner", dead_owner_is_noticed());
    return verdict();
}
