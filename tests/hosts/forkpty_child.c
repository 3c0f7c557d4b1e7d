/* Runs a child on a pseudo-terminal, where anything written to stderr would show too.
 * threads: 2
 */
#include "host.h"

#include <pty.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void)
{
    char text[256] = "";
    size_t length = 0;
    int terminal;

    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child < 0)
        skip("no pseudo-terminals");
    if (child == 0) {
        compute_for_ms(40);
        printf("%s", isatty(STDOUT_FILENO) ? "terminal" : "file");
        return 5;
    }
    for (ssize_t got; (got = read(terminal, text + length, sizeof text - 1 - length)) > 0;)
        length += got;
    check("only the child's text arrived", strcmp(text, "terminal") == 0);
    check("child status", wait_for(child) == 5);
    return verdict();
}
