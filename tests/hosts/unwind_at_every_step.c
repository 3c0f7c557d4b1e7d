/* Single-steps a hot function. At every instruction a backtrace must reach its caller, and the
 * loader must offer unwind tables to an unwinder that asks by dl_iterate_phdr. Only a handler
 * that tacho has not seen starts from the address of a copy, so both kinds are tried.
 * arch: x86_64
 * hook: mixed_work
 * threads: 1
 */
#include "own_code.h"

#include <execinfo.h>
#include <link.h>

enum { MAX_FRAMES = 32, TRAP_FLAG = 0x100 };

double mixed_work(long steps);

/* A short loop, a block whose flags stay live, and a call. */
ASM_FUNCTION(mixed_work,
             ".cfi_startproc; push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
             "mov %rdi, %rbx; xorps %xmm0, %xmm0\n"
             "1: addsd 3f(%rip), %xmm0; dec %rbx; jnz 1b\n"
             "mulsd 3f(%rip), %xmm0; call 2f; mulsd 3f(%rip), %xmm0\n"
             "pop %rbx; .cfi_def_cfa_offset 8; .cfi_restore %rbx\n"
             "2: ret; .cfi_endproc; 3: .double 1");

void set_trap_flag(long flag);

ASM_FUNCTION_WITH_TABLE(set_trap_flag, "pushf; .cfi_adjust_cfa_offset 8\n"
                                       "andq $~0x100, (%rsp); or %rdi, (%rsp)\n"
                                       "popf; .cfi_adjust_cfa_offset -8; ret");

static void *volatile wanted;
static volatile int steps, lost_traces, missing_tables;

static int has_tables_for(struct dl_phdr_info *module, size_t size, void *address)
{
    bool holds = false, has_tables = false;
    for (int i = 0; size && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t offset = *(uintptr_t *)address - module->dlpi_addr - segment->p_vaddr;
        holds |= segment->p_type == PT_LOAD && offset < segment->p_memsz;
        has_tables |= segment->p_type == PT_GNU_EH_FRAME;
    }
    return holds && has_tables;
}

static void on_step(int number)
{
    void *frames[MAX_FRAMES];
    bool found = false;

    (void)number;
    for (int i = 0, count = backtrace(frames, MAX_FRAMES); i < count && !found; i++) {
        uintptr_t sought[3] = { (uintptr_t)frames[i] };
        missing_tables += !dl_iterate_phdr(has_tables_for, sought);
        found = frames[i] == wanted;
    }
    steps++;
    lost_traces += !found;
}

static void on_step_with_info(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    on_step(number);
}

HOOKED static double step_through(long count)
{
    wanted = __builtin_return_address(0);
    /* A hook reads counters, with signals blocked, only around a call that it expects to be long.
     */
    for (int i = 0; i < 3; i++)
        mixed_work(1);
    set_trap_flag(TRAP_FLAG);
    double result = mixed_work(count);
    set_trap_flag(0);
    return result;
}

static void check_steps(void)
{
    steps = lost_traces = missing_tables = 0;
    check("warm", mixed_work(50000000) == 5e7);
    check("stepped", step_through(19) == 19 && steps > 3 * 19);
    check("every backtrace was whole", !lost_traces);
    check("every address had tables", !missing_tables);
}

int main(void)
{
    backtrace(&(void *){ NULL }, 1); /* loads the unwinder */
    set_handler_unseen(SIGTRAP, on_step, 0);
    check_steps();
    set_info_handler(SIGTRAP, on_step_with_info, 0);
    check_steps();
    return verdict();
}
