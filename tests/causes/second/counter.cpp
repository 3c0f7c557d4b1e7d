/* Two threads add to one atomic counter. The fix adds once.
 * cause: lock sharing
 * where: count
 * build: clang++ -g -O2 -march=native $INPUT -o prog -pthread
 * fixed: clang++ -g -O2 -march=native -DFIXED $INPUT -o prog -pthread
 * run: ./prog
 */
#include <atomic>
#include <cstdio>
#include <thread>

static std::atomic<long> total;

__attribute__((noinline)) void count()
{
    volatile long own = 0;
    for (long i = 0; i < 50000000; i++)
#ifdef FIXED
        own = own + 1;
#else
        total++; /* here */
#endif
    total += own;
}

int main()
{
    std::thread other(count);
    count();
    other.join();
    std::printf("%ld\n", total.load());
}
