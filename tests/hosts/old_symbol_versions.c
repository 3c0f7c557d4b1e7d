/* Calls the old and the current version of functions whose versions behave differently.
 * arch: x86_64
 * hook: exp,realpath,pthread_cond_wait
 * threads: 2
 */
#include "host.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

double exp(double x);
double old_exp(double x);
char *old_realpath(const char *path, char *resolved);
int old_cond_wait(void **condition, pthread_mutex_t *mutex);
int old_cond_signal(void **condition);

__asm__(".symver old_exp, exp@GLIBC_2.2.5\n"
        ".symver old_realpath, realpath@GLIBC_2.2.5\n"
        ".symver old_cond_wait, pthread_cond_wait@GLIBC_2.2.5\n"
        ".symver old_cond_signal, pthread_cond_signal@GLIBC_2.2.5");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool signalled;

/* The old condition variable is one pointer; the current code would write past it. */
static struct {
    void *condition;
    char after[sizeof(pthread_cond_t)];
} old;

static void *wake_main(void *arg)
{
    pthread_mutex_lock(&lock);
    signalled = true;
    old_cond_signal(&old.condition);
    pthread_mutex_unlock(&lock);
    return arg;
}

int main(void)
{
    static const char zeros[sizeof old.after];

    check("both exp agree", old_exp(0) == 1 && old_exp(1) == exp(1));
    check("old realpath needs a buffer", !old_realpath("/", NULL) && errno == EINVAL);
    char *root = realpath("/", NULL);
    check("current realpath allocates", root && strcmp(root, "/") == 0);
    free(root);

    pthread_mutex_lock(&lock);
    pthread_t worker = start_thread(wake_main, NULL);
    while (!signalled)
        old_cond_wait(&old.condition, &lock);
    pthread_mutex_unlock(&lock);
    join_thread(worker);
    check("old condition stayed in bounds", memcmp(old.after, zeros, sizeof zeros) == 0);
    return verdict();
}
