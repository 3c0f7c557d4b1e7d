/* However many threads prepare the items, and however long each takes, they are used in order. */
#include "unit.h"
#include "util/relay.h"

#include <unistd.h>

enum { ROUNDS = 20, MOST_ITEMS = 100, MOST_THREADS = 5 };

struct log {
    uint32_t delays_us[MOST_ITEMS];
    size_t used[MOST_ITEMS], count;
};

static void prepare(void *context, size_t index, void *item)
{
    usleep(((const struct log *)context)->delays_us[index]);
    *(size_t *)item += index;
}

static void use(void *context, size_t index, void *item)
{
    struct log *log = context;
    (void)index;
    log->used[log->count++] = *(size_t *)item;
}

static void each_item_is_used_once_and_in_order(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct log log = { 0 };
        size_t count = round ? random_below(MOST_ITEMS) : 0;
        for (size_t i = 0; i < count; i++)
            log.delays_us[i] = random_below(200);
        relay_run(&(struct relay){ count, sizeof(size_t), prepare, use, &log },
                  1 + random_below(MOST_THREADS));
        assert_int_equal(log.count, count);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(log.used[i], i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { UNIT_TEST(each_item_is_used_once_and_in_order) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
