#include "turns/strides.h"

enum { LEAST_MOVE = 1000, MOST_MOVE = INT32_MAX, SURE_IN_A_ROW = 3 };

void strides_sample(struct strides *strides, const struct cpu_registers *registers)
{
    for (unsigned i = 0; i < CPU_DWARF_PC; i++) {
        struct stride *stride = &strides->of[i];
        bool falls = registers->at[i] < stride->value;
        uint64_t move = falls ? stride->value - registers->at[i] : registers->at[i] - stride->value;
        bool keeps_step = move >= LEAST_MOVE && move <= MOST_MOVE && i != CPU_DWARF_SP &&
                          (!stride->in_a_row || falls == stride->falls);
        stride->in_a_row = keeps_step ? stride->in_a_row + (stride->in_a_row < UINT16_MAX) : 0;
        stride->moved = keeps_step ? (uint32_t)move : 0;
        stride->value = registers->at[i];
        stride->falls = falls;
    }
}

void strides_begin_turn(struct strides *strides)
{
    for (unsigned i = 0; i < CPU_DWARF_PC; i++)
        strides->of[i].in_turn = 0;
    strides->counted_intervals = 0;
    strides->chosen = NULL;
}

void strides_count(struct strides *strides)
{
    for (struct stride *stride = strides->of; stride < strides->of + CPU_DWARF_PC; stride++) {
        stride->in_turn += stride->moved;
        stride->moved = 0;
    }
    strides->counted_intervals++;
}

uint64_t strides_choose(struct strides *strides)
{
    unsigned least = strides->counted_intervals ? strides->counted_intervals : 1;
    for (struct stride *stride = strides->of; stride < strides->of + CPU_DWARF_PC; stride++)
        if (stride->in_a_row >= least) {
            least = stride->in_a_row + 1U;
            strides->chosen = stride;
        }
    return strides->chosen ? strides->chosen->in_turn : 0;
}

bool strides_take(struct strides *strides, uint64_t *progress)
{
    *progress = strides->chosen->moved;
    strides->chosen->moved = 0;
    if (!strides->chosen->in_a_row)
        strides->chosen = NULL;
    return strides->chosen;
}

bool strides_are_in_doubt(const struct strides *strides)
{
    return strides->chosen && strides->chosen->in_a_row < SURE_IN_A_ROW;
}
