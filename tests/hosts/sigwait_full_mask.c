/* Blocks every signal and collects them in one worker, which must receive only
 * the two that the program sent to itself.
 * threads: 2
 */
#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static sigset_t all_signals;
static int failures;

static void *collect(void *arg)
{
    const int expected[] = { SIGUSR1, SIGUSR2 };
    for (int i = 0; i < 2; i++) {
        int number = 0;
        compute_for_ms(40);
        sigwait(&all_signals, &number);
        printf("received %s\n", number == expected[i] ? "the expected signal" : "a stranger");
        failures += number != expected[i];
    }
    int extra = sigtimedwait(&all_signals, NULL, &(struct timespec){ 0, 20000000 });
    puts(extra < 0 ? "nothing else pending" : "another signal was pending");
    failures += extra >= 0;
    return arg;
}

int main(void)
{
    pthread_t collector;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, NULL);
    collector = start_thread(collect, NULL);
    compute_for_ms(60);
    kill(getpid(), SIGUSR1);
    kill(getpid(), SIGUSR2);
    pthread_join(collector, NULL);
    return failures != 0;
}
