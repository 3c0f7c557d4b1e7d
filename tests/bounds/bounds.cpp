// As bounds.c, in two threads of plain C++ that the compiler vectorises.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace field
{

constexpr long threads = 2, large = 1L << 24, slice = 1L << 19, small = 1024, passes = 6000,
               terms = 50000;

template <typename Real> class Grid
{
    std::vector<Real> x, y, z;

  public:
    explicit Grid(long size) : x(size, 1), y(size, 1), z(size, 1)
    {
    }

    [[nodiscard]] long size() const
    {
        return static_cast<long>(x.size());
    }

    [[gnu::noinline]] void add(long first, long count, Real scale)
    {
        Real *__restrict to = &x[first];
        const Real *__restrict a = &y[first], *__restrict b = &z[first];
        for (long i = 0; i < count; i++)
            to[i] = a[i] * scale + b[i];
    }
};

// Each division waits for the last. Vectors would not help.
[[gnu::noinline]] double series(double x)
{
    double sum = 0;
    for (long i = 0; i < terms; i++)
        sum = x / (sum + 1);
    return sum;
}

void work(long rounds, volatile double *result)
{
    Grid<double> wide(std::min(large, rounds * slice));
    Grid<float> narrow(small);
    for (long round = 0; round < rounds; round++) {
        wide.add(round * slice % large, slice, static_cast<double>(round));
        for (long pass = 0; pass < passes; pass++)
            narrow.add(0, narrow.size(), static_cast<float>(pass));
        *result = series(*result + 1);
    }
}

} // namespace field

static void print(const char *name, long flops, long bytes, const char *bound, const char *width)
{
    std::printf(R"({"name": "%s", "flops": %ld, "bytes": %ld, "bound": %s, "width": "%s"})"
                "\n",
                name, flops, bytes, bound, width);
}

int main(int argc, char **argv)
{
    using namespace field;
    const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 500,
               calls = rounds * threads;
    std::array<double, threads> results{};
    std::thread other(work, rounds, &results[1]);
    work(rounds, results.data());
    other.join();
    print("field::Grid<double>::add", 2 * slice * calls, 24 * slice * calls, R"("memory")", "256");
    print("field::Grid<float>::add", 2 * small * passes * calls, 12 * small * passes * calls,
          R"("cache")", "256");
    print("field::series", 2 * terms * calls, 0, R"("latency")", "scalar");
}
