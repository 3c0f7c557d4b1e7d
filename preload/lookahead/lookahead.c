#include "lookahead/lookahead.h"

#include "isa/dry_run.h"

enum { LINE_BYTES = 64, MOST_STEPS = 16, LEAST_STEPS = 3 };

/* A step from here on can leave most of a line unused, and one beyond the second is a jump. */
enum { LEAST_STRIDE = 32, NEAR_BYTES = 256, POOR_USE_BYTES = 24 };

/* Jumps within a table of less than this matter less than a stride beside them. */
enum { SMALL_JUMP = 16384 };

enum { LEAST_OUTCOMES = 12, LONGEST_PERIOD = 8 };

/* In the effort of a dry run. The loan lets a short run have looks at a large loop too. */
enum { CREDIT_A_SAMPLE = 24, LOAN = 2048 };

/* How one instruction moves through memory. */
struct movement {
    enum access_pattern pattern;
    uint64_t step;
    uintptr_t address;
    unsigned used_bytes, accesses;
};

static uint64_t length_of(int64_t step)
{
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

/* Of two middle ones, the shorter. */
static uint64_t median_length(const int64_t *steps, unsigned count)
{
    for (unsigned i = 0;; i++) {
        unsigned shorter = 0, no_longer = 0;
        for (unsigned j = 0; j < count; j++) {
            shorter += length_of(steps[j]) < length_of(steps[i]);
            no_longer += length_of(steps[j]) <= length_of(steps[i]);
        }
        if (shorter <= (count - 1) / 2 && no_longer > (count - 1) / 2)
            return length_of(steps[i]);
    }
}

/* By all instructions, since an unrolled loop shares each line among several. */
static unsigned bytes_used_in_line(const struct dry_run *run, uintptr_t address)
{
    uint64_t used = 0;
    for (const struct dry_access *access = run->accesses;
         access < run->accesses + run->access_count; access++) {
        int64_t offset = (int64_t)(access->address - (address - address % LINE_BYTES));
        uint64_t bytes =
            access->bytes < LINE_BYTES ? (UINT64_C(1) << access->bytes) - 1 : UINT64_MAX;
        if (length_of(offset) < LINE_BYTES)
            used |= offset < 0 ? bytes >> -offset : bytes << offset;
    }
    return (unsigned)__builtin_popcountll(used);
}

/* The prefetchers fetch its neighbours in vain. */
static bool is_lone_line(const struct dry_run *run, uintptr_t address)
{
    return !bytes_used_in_line(run, address - LINE_BYTES) &&
           !bytes_used_in_line(run, address + LINE_BYTES);
}

/* A step is regular if it repeats one of the two before it, as those of a gather's lanes do. */
static struct movement movement_of(const struct dry_run *run, const struct dry_access *first)
{
    uintptr_t addresses[MOST_STEPS + 1];
    int64_t steps[MOST_STEPS];
    unsigned accesses = 0, count = 0, jumps = 0;
    for (const struct dry_access *access = first; access < run->accesses + run->access_count;
         access++)
        if (access->site == first->site && accesses++ <= MOST_STEPS)
            addresses[count = accesses - 1] = access->address;
    for (unsigned i = 0; i < count; i++) {
        steps[i] = (int64_t)(addresses[i + 1] - addresses[i]);
        jumps += i && length_of(steps[i]) > NEAR_BYTES && steps[i] != steps[i - 1] &&
                 (i < 2 || steps[i] != steps[i - 2]);
    }
    if (count < LEAST_STEPS)
        return (struct movement){ PATTERN_UNSEEN };
    struct movement found = { PATTERN_STREAM, median_length(steps, count), addresses[count / 2],
                              .accesses = accesses };
    found.used_bytes = found.step ? bytes_used_in_line(run, found.address) : 0;
    if (!found.step)
        found.pattern = PATTERN_STILL;
    else if (2 * jumps >= count)
        found.pattern = PATTERN_SCATTER;
    else if (found.step >= LEAST_STRIDE &&
             (found.used_bytes <= POOR_USE_BYTES || is_lone_line(run, found.address)))
        found.pattern = PATTERN_STRIDE;
    return found;
}

static unsigned rank_of(const struct movement *movement)
{
    return movement->pattern == PATTERN_SCATTER && movement->step < SMALL_JUMP
               ? 2 * PATTERN_STRIDE - 1
               : 2 * movement->pattern;
}

/* Its accesses are those of all the instructions that move alike. */
static struct movement worst_movement(const struct dry_run *run)
{
    struct movement worst = { PATTERN_UNSEEN };
    bool is_seen[DRY_RUN_SITES] = { false };
    for (const struct dry_access *access = run->accesses;
         access < run->accesses + run->access_count; access++) {
        if (is_seen[access->site])
            continue;
        is_seen[access->site] = true;
        struct movement movement = movement_of(run, access);
        if (rank_of(&movement) < rank_of(&worst))
            continue;
        bool is_alike = rank_of(&movement) == rank_of(&worst);
        unsigned accesses = movement.accesses + (is_alike ? worst.accesses : 0);
        worst = !is_alike || movement.step > worst.step ? movement : worst;
        worst.accesses = accesses;
    }
    return worst;
}

/* The outcomes that differ from those a period earlier, for the period that leaves fewest. */
static unsigned surprises_at(const struct dry_branch *branch)
{
    if (branch->count < LEAST_OUTCOMES)
        return 0;
    unsigned fewest = (unsigned)__builtin_popcountll(branch->taken);
    fewest = 2 * fewest > branch->count ? branch->count - fewest : fewest;
    for (unsigned period = 1; period <= LONGEST_PERIOD && 2 * period < branch->count; period++) {
        unsigned compared = branch->count - period;
        uint64_t changes = (branch->taken ^ branch->taken >> period) << (64 - compared);
        unsigned scaled = (unsigned)__builtin_popcountll(changes) * branch->count / compared;
        fewest = scaled < fewest ? scaled : fewest;
    }
    return fewest > 1 ? fewest : 0;
}

static uintptr_t some_store(const struct dry_run *run, unsigned turn)
{
    enum { CHOICES = 4 };
    uintptr_t found[CHOICES];
    unsigned count = 0;
    for (unsigned i = 0; i < run->access_count && count < CHOICES; i++)
        if (run->accesses[i].stores)
            found[count++] = run->accesses[i].address;
    return count ? found[turn % count] : 0;
}

static uint8_t as_byte(uint64_t value)
{
    return value < UINT8_MAX ? (uint8_t)value : UINT8_MAX;
}

static struct record_look sum_up(const struct dry_run *run, unsigned turn, uintptr_t *data_address)
{
    struct movement worst = worst_movement(run);
    unsigned surprises = 0, instructions = run->instructions ? run->instructions : 1;
    for (unsigned site = 0; site < run->sites; site++)
        surprises += surprises_at(&run->branches[site]);
    if (rank_of(&worst) >= 2 * PATTERN_STRIDE || (worst.step && !*data_address))
        *data_address = worst.address;
    return (struct record_look){
        .stored_address = some_store(run, turn),
        .step = worst.step < UINT32_MAX ? (uint32_t)worst.step : UINT32_MAX,
        .pattern = (uint8_t)worst.pattern,
        .used_bytes = (uint8_t)worst.used_bytes,
        .accesses = as_byte(LOOK_ACCESSES_UNIT * worst.accesses / instructions),
        .surprises = as_byte(LOOK_SURPRISES_UNIT * surprises / instructions),
    };
}

struct record_look lookahead_take(const ucontext_t *context, int *credit, unsigned turn,
                                  uintptr_t *data_address)
{
    struct dry_run run;
    *credit += *credit < 0 ? CREDIT_A_SAMPLE : 0;
    if (*credit < -LOAN)
        return (struct record_look){ 0 };
    dry_run(context, &run);
    *credit -= (int)run.effort;
    return sum_up(&run, turn, data_address);
}
