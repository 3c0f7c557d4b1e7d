/* Reads from one shell pipeline and writes to another; the second needs end of file to finish.
 * threads: any
 */
#include "host.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

int main(void)
{
    char line[32] = "";

    FILE *from = popen("echo hello | cat; exit 3", "r");
    FILE *to = popen("test \"$(cat)\" = hello", "w");
    require("popen", from && to);
    compute_for_ms(30);
    check("line read", fgets(line, sizeof line, from) && strcmp(line, "hello\n") == 0);
    fputs(line, to);
    check("line written", pclose(to) == 0);
    check("status kept", pclose(from) == W_EXITCODE(3, 0));
    return verdict();
}
