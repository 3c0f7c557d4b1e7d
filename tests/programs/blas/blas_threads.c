/* A LAPACK of its own whose dgetrf_ stays open while another thread calls OpenBLAS's dgemm_:
 *
 *   blas_threads pool          an earlier thread, on a block of the matrix being factored
 *   blas_threads spawned       a thread that dgetrf_ starts, on a work array
 *   blas_threads independent   an earlier thread, on a matrix of its own
 *   blas_threads concurrent    no dgetrf_; two threads call dgemm_ at once
 */
#include "../common/spin.h"

#include <pthread.h>
#include <string.h>

enum { ORDER = 300, BLOCK = 100, REPEATS = 50 };

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);
void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);

static const int order = ORDER, block = BLOCK;
static double factored[ORDER * ORDER], unrelated[ORDER * ORDER];
static pthread_barrier_t is_open;
static pthread_t other;
static int spawns;

static void *update(void *matrix)
{
    const double one = 1;
    double *a = matrix;
    for (int i = 0; i < REPEATS; i++)
        dgemm_("N", "N", &block, &block, &block, &one, a + BLOCK, &order, a + BLOCK * ORDER, &order,
               &one, a + BLOCK * ORDER + BLOCK, &order);
    return NULL;
}

static void *update_once_open(void *matrix)
{
    pthread_barrier_wait(&is_open);
    return update(matrix);
}

__attribute__((noinline)) void dgetrf_(const int *m, const int *n, double *a, const int *lda,
                                       int *pivots, int *info)
{
    *a = *pivots = 1;
    *info = *m != *n || *m != *lda;
    if (spawns)
        *info |= pthread_create(&other, NULL, update_once_open, unrelated);
    pthread_barrier_wait(&is_open);
    pthread_join(other, NULL);
    spin(0.02);
}

int main(int argc, char **argv)
{
    int pivots[ORDER], info;

    if (argc != 2)
        return 2;
    pthread_barrier_init(&is_open, NULL, 2);
    spawns = !strcmp(argv[1], "spawned");
    if (!spawns && pthread_create(&other, NULL, update_once_open,
                                  !strcmp(argv[1], "pool") ? factored : unrelated))
        return 2;
    if (!strcmp(argv[1], "concurrent")) {
        update_once_open(factored);
        return pthread_join(other, NULL);
    }
    dgetrf_(&order, &order, factored, &order, pivots, &info);
    return info;
}
