/* Calls string functions that are chosen by IFUNC, share code, and are used by any profiler too.
 * hook: memcpy,memmove,memset,strlen
 * threads: 2
 */
#include "host.h"

#include <string.h>

enum { LONGEST = 5000 };

static void *copy_all_lengths(void *arg)
{
    char from[LONGEST + 1], to[LONGEST + 1];
    bool correct = true;

    for (size_t length = 1; length < LONGEST; length++) {
        memset(from, 'a' + length % 26, length);
        from[length] = '\0';
        correct &= memcpy(to, from, length + 1) == to && strlen(to) == length;
        correct &= memmove(to, to + 1, length) == to && strcmp(to, from + 1) == 0;
    }
    check("every length copied", correct);
    return compute_briefly(arg);
}

int main(void)
{
    copy_all_lengths(NULL);
    run_thread(copy_all_lengths, NULL);
    return verdict();
}
