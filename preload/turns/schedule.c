#include "turns/schedule.h"

enum {
    ALLOWED_SHARE = RATIO_ONE / 50,
    CYCLE_NS = 100000000,    /* a counted turn and a bare one, unless the first is under a tick */
    LEAST_DEBT_NS = 1000000, /* that begins a turn */
    MOST_COST_NS = 6000000,  /* that ends one early, since the program has changed */
    LEAST_TIME_NS = 200000,  /* a thread that ran less in a counted turn keeps its earlier one */
    HALF_TICK_NS = 2000000,  /* samples come at ticks */
    MOST_UNKNOWN_INTERVALS = 2,
    LEAST_UNHURRIED_NS = 32000000,
};

static _Atomic enum turn turn;
static _Atomic unsigned number; /* of the latest counted turn, and of the bare one after it */
static _Atomic uint64_t planned_ns;
static struct turn_sums recent; /* of the costliest accounts; the older turns weigh less */
static uint64_t counted_ns;
static const struct turn_account *_Atomic observed;

enum turn schedule_turn(void)
{
    return turn;
}

static void add_sums(struct turn_sums *sums, const struct turn_sums *part)
{
    sums->cpu_ns += part->cpu_ns;
    sums->guessed_ns += part->guessed_ns;
    sums->progress += part->progress;
}

bool schedule_includes(const struct turn_account *account)
{
    return account->counted_in == number;
}

static struct call_split split_of(const struct collection *collection, uint64_t own_flops)
{
    uint64_t cpu_ns = collection->cpu_ns, summed = collection->summed_flops;
    uint64_t in_calls_ns = collection->in_calls_ns < cpu_ns ? collection->in_calls_ns : cpu_ns;
    return (struct call_split){ { cpu_ns - in_calls_ns, own_flops },
                                { in_calls_ns, summed > own_flops ? summed - own_flops : 0 } };
}

void schedule_open(struct turn_account *account, struct thread_counts *counts,
                   struct collection *collection)
{
    collection->turn = turn;
    if (collection->turn == TURN_BARE) {
        collection->peak_flops = ratio_times(account->peak_flops_per_ns, collection->cpu_ns);
        collection->own_share = call_split_own_share(&account->split, split_of(collection, 0));
    }
    if (collection->turn != TURN_COUNTED || schedule_includes(account))
        return;
    if (collection->cpu_ns < LEAST_TIME_NS && account->counted_in) {
        collection->turn = TURN_STEADY;
        return;
    }
    account->counted = (struct turn_sums){ 0 };
    account->counted_in = number;
    account->debt_ns = account->passages = 0;
    strides_begin_turn(&account->strides);
    thread_counts_forget_turn(counts);
}

static void note_evenness(struct turn_account *account)
{
    enum { TOLERANCE = RATIO_ONE / 8, UNLIKE_WEIGHT = 3, MEMORY = 12 };
    const struct turn_sums *latest = &account->latest, *before = &account->bare;
    if (!before->progress || latest->cpu_ns < HALF_TICK_NS)
        return;
    uint64_t speed = ratio_times(ratio_of(latest->progress, before->progress),
                                 ratio_of(before->cpu_ns, latest->cpu_ns));
    bool is_alike = speed > RATIO_ONE - TOLERANCE && speed < RATIO_ONE + TOLERANCE;
    if (is_alike ? account->unevenness > -MEMORY : account->unevenness < MEMORY)
        account->unevenness += is_alike ? -1 : UNLIKE_WEIGHT;
}

static void close_bare(struct turn_account *account, struct thread_counts *counts,
                       struct collection *collection, uint64_t own_flops)
{
    struct call_split split = split_of(collection, own_flops);
    if (account->bare_in != number)
        account->bare = (struct turn_sums){ 0 };
    account->bare_in = number;
    if (collection->has_outrun_mix || call_split_is_guess(&account->split, split))
        planned_ns = 0;
    if (account->strides.chosen && !strides_take(&account->strides, &account->latest.progress))
        account->counted.progress = 0;
    note_evenness(account);
    add_sums(&account->bare, &account->latest);
    if (account == observed && !strides_are_in_doubt(&account->strides))
        cost_observe(&account->counted, &account->bare, account->unevenness < 0);
    thread_counts_add_timed(counts, collection,
                            ratio_times(cost_speed_up(&account->counted, &account->latest),
                                        strata_estimate(&account->strata, collection->cpu_ns)),
                            call_split_most_own_flops(&account->split, split));
}

/* As if counting had cost all that it is guessed to, within reason. */
static void note_peak(struct turn_account *account, const struct collection *collection)
{
    uint64_t cpu_ns = account->latest.cpu_ns, guessed_ns = account->latest.guessed_ns;
    uint64_t rate =
        ratio_of(collection->flops, guessed_ns < cpu_ns * 2 / 3 ? cpu_ns - guessed_ns : cpu_ns / 3);
    if (cpu_ns >= LEAST_TIME_NS && rate > account->peak_flops_per_ns)
        account->peak_flops_per_ns = rate;
}

void schedule_close(struct turn_account *account, struct thread_counts *counts,
                    struct collection *collection, uint64_t own_flops)
{
    account->latest = (struct turn_sums){ collection->cpu_ns, collection->cost_ps / 1000,
                                          collection->progress + collection->passages };
    if (collection->turn == TURN_BARE) {
        close_bare(account, counts, collection, own_flops);
        return;
    }
    note_peak(account, collection);
    call_split_count(&account->split, split_of(collection, own_flops));
    if (collection->turn == TURN_COUNTED) {
        add_sums(&account->counted, &account->latest);
        strata_count(&account->strata, collection->cpu_ns, collection->timed_amount);
        strides_count(&account->strides);
        account->passages += collection->passages;
    } else {
        uint64_t allowed_ns = ratio_times(ALLOWED_SHARE, collection->cpu_ns);
        account->debt_ns += cost_to_budget(account->latest.guessed_ns);
        account->debt_ns -= account->debt_ns < allowed_ns ? account->debt_ns : allowed_ns;
    }
}

bool schedule_is_due(const struct turn_account *account)
{
    enum turn now = turn;
    if (now == TURN_STEADY)
        return account->debt_ns >= LEAST_DEBT_NS;
    if (now == TURN_BARE && account == observed && timed_pattern.amount &&
        account->strata.unknown_in_a_row >= MOST_UNKNOWN_INTERVALS)
        return true;
    const struct turn_sums *sums = now == TURN_BARE ? &account->bare : &account->counted;
    return (now == TURN_BARE ? account->bare_in : account->counted_in) == number &&
           (sums->cpu_ns + HALF_TICK_NS >= planned_ns ||
            cost_to_budget(sums->guessed_ns) >=
                MOST_COST_NS + ratio_times(ALLOWED_SHARE, sums->cpu_ns));
}

static uint64_t budgeted_share(const struct turn_sums *sums)
{
    uint64_t share = ratio_of(cost_to_budget(sums->guessed_ns), sums->cpu_ns);
    return share < RATIO_ONE ? share : RATIO_ONE;
}

/* Its length is fixed beforehand. One that ended with its cost would end in costly code more often
 * than not, and overstate that code's share. */
bool schedule_begin_counted(const struct turn_account *due)
{
    if (turn == TURN_STEADY)
        recent = due->latest;
    cost_keep_observation();
    uint64_t share = budgeted_share(&recent);
    planned_ns = share > ALLOWED_SHARE ? CYCLE_NS * (uint64_t)ALLOWED_SHARE / share : CYCLE_NS;
    number++;
    turn = TURN_COUNTED;
    return planned_ns < LEAST_UNHURRIED_NS;
}

bool schedule_judge(const struct turn_sums *costliest)
{
    recent.cpu_ns -= recent.cpu_ns / 4;
    recent.guessed_ns -= recent.guessed_ns / 4;
    add_sums(&recent, costliest);
    counted_ns = costliest->cpu_ns;
    return budgeted_share(&recent) > ALLOWED_SHARE + ALLOWED_SHARE / 4;
}

const struct turn_sums *schedule_recent(void)
{
    return &recent;
}

void schedule_begin_bare(const struct turn_account *costliest, uint64_t changing_ns)
{
    uint64_t cost_ns = ratio_times(budgeted_share(&recent), counted_ns) + changing_ns;
    planned_ns = ratio_of(cost_ns, ALLOWED_SHARE) - counted_ns;
    observed = costliest;
    turn = TURN_BARE;
}

void schedule_begin_steady(void)
{
    turn = TURN_STEADY;
}
