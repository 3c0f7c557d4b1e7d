/* Random runs of pages are mapped, and mapping_around must find each, by either way of asking. */
#include "base/mappings.h"
#include "unit.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGES = 48, ROUNDS = 20, UNMAPPED = -1 };

struct page {
    int protection;
    bool is_shared;
};

static bool are_alike(struct page a, struct page b)
{
    return a.protection == b.protection && a.is_shared == b.is_shared;
}

static struct page random_page(void)
{
    static const int protections[] = { UNMAPPED, PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE,
                                       PROT_READ | PROT_EXEC };
    return (struct page){ protections[random_below(COUNT_OF(protections))], !random_below(3) };
}

/* Neighbours that differ in MAP_NORESERVE are separate mappings to the kernel, but not to us. */
static void map_randomly(char *start, size_t page_bytes, struct page *pages)
{
    for (int i = 0; i < PAGES; i++) {
        char *at = start + i * page_bytes;
        pages[i] = i && random_below(3) ? pages[i - 1] : random_page();
        int flags = MAP_FIXED | MAP_ANONYMOUS | (pages[i].is_shared ? MAP_SHARED : MAP_PRIVATE) |
                    (random_below(2) ? MAP_NORESERVE : 0);
        if (pages[i].protection == UNMAPPED)
            assert_int_equal(munmap(at, page_bytes), 0);
        else
            assert_ptr_equal(mmap(at, page_bytes, pages[i].protection, flags, -1, 0), at);
    }
}

static void check_page(struct span bounds, size_t page_bytes, const struct page *pages, int index)
{
    struct mapping found;
    int first = index, end = index;
    while (first && are_alike(pages[first - 1], pages[index]))
        first--;
    while (end < PAGES && are_alike(pages[end], pages[index]))
        end++;
    uintptr_t address = bounds.start + index * page_bytes + random_below((uint32_t)page_bytes);
    assert_true(mapping_around(bounds, address, &found));
    if (pages[index].protection == UNMAPPED) {
        assert_int_equal(found.pages.end, 0);
        return;
    }
    assert_int_equal(found.pages.start, bounds.start + first * page_bytes);
    assert_int_equal(found.pages.end, bounds.start + end * page_bytes);
    assert_true(are_alike((struct page){ found.protection, found.is_shared }, pages[index]));
}

static void every_run_is_found(void **state)
{
    size_t page_bytes = (size_t)getpagesize(), bytes = PAGES * page_bytes;
    struct page pages[PAGES];
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        char *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_ptr_not_equal(start, MAP_FAILED);
        map_randomly(start, page_bytes, pages);
        for (int i = 0; i < PAGES; i++)
            check_page((struct span){ (uintptr_t)start, (uintptr_t)start + bytes }, page_bytes,
                       pages, i);
        munmap(start, bytes);
    }
}

static void nothing_is_claimed_without_a_descriptor(void **state)
{
    struct rlimit usual;
    struct mapping found;
    (void)state;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, usual.rlim_max });
    bool has_answer = mapping_around((struct span){ 0, UINTPTR_MAX }, (uintptr_t)&found, &found);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_false(has_answer);
}

/* The filter stays, so this runs last. */
static void every_run_is_found_on_a_kernel_without_the_query(void **state)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTTY),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    assert_int_equal(
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT_OF(rules), rules }),
        0);
    every_run_is_found(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_run_is_found),
        UNIT_TEST(nothing_is_claimed_without_a_descriptor),
        UNIT_TEST(every_run_is_found_on_a_kernel_without_the_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
