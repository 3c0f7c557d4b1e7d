/* Throws a C++ exception through qsort 200 times and checks that each one is
 * caught with its destructors run, then sorts normally.
 * hook: qsort
 * threads: 1
 */
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace
{

constexpr int throws = 200;
int destroyed;
int values[] = { 4, 2, 3, 1 };

struct Guard {
    ~Guard()
    {
        destroyed++;
    }
};

int refuse(const void *, const void *)
{
    Guard inner;
    throw std::runtime_error("not comparable");
}

int ascending(const void *a, const void *b)
{
    return *static_cast<const int *>(a) - *static_cast<const int *>(b);
}

} // namespace

int main()
{
    int caught = 0;
    for (int i = 0; i < throws; i++) {
        try {
            Guard outer;
            std::qsort(values, 4, sizeof values[0], refuse);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    std::qsort(values, 4, sizeof values[0], ascending);
    std::printf("%d caught, %d destroyed, smallest %d\n", caught, destroyed, values[0]);
    return caught != throws || destroyed != 2 * throws || values[0] != 1;
}
