/* Writes 4 MB by a way that no wrapper sees, as Go and the like do. */
#include <dlfcn.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    static const char block[4000];
    ssize_t (*unseen_write)(int, const void *, size_t) = dlsym(RTLD_DEFAULT, "write");
    int file = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 1000; i++)
        if (unseen_write(file, block, sizeof block) < 0)
            return 1;
    while (clock() < CLOCKS_PER_SEC / 20)
        continue;
    return 0;
}
