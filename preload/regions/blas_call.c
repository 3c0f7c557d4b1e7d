#include "regions/blas_call.h"

#include "regions/calls.h"
#include "shared/ascii.h"

enum { CBLAS_NOT_TRANSPOSED = 111, CBLAS_LEFT = 141 };

struct reader {
    struct calls_state *calls;
    const struct diverted_call *call;
    bool is_cblas, failed;
};

/* A function of the program's may have a routine's name and other arguments. */
static bool is_readable(struct calls_state *calls, uintptr_t address)
{
    uintptr_t page = address / SMALL_PAGE;
    for (int i = 0; i < READABLE_PAGES; i++)
        if (calls->readable_pages[i] == page + 1)
            return true;
    if (!memory_is_readable(address))
        return false;
    calls->readable_pages[calls->next_readable++ % READABLE_PAGES] = page + 1;
    return true;
}

/* CBLAS puts the layout first. */
static uintptr_t argument(const struct reader *reader, unsigned number)
{
    return diverted_argument(reader->call, number - 1 + reader->is_cblas);
}

static const void *pointer(struct reader *reader, unsigned number, size_t alignment)
{
    uintptr_t address = argument(reader, number);
    bool usable = address % alignment == 0 && is_readable(reader->calls, address);
    reader->failed |= !usable;
    return usable ? (const void *)address : NULL;
}

/* A name does not tell whether integers are 32 or 64 bits wide; the low half serves for both. */
static int32_t integer(struct reader *reader, unsigned number)
{
    if (!number || reader->is_cblas)
        return number ? (int32_t)argument(reader, number) : 0;
    const int32_t *value = pointer(reader, number, sizeof *value);
    return value ? *value : 0;
}

static uint64_t dimension(struct reader *reader, unsigned number)
{
    int32_t value = integer(reader, number);
    reader->failed |= value < 0;
    return value < 0 ? 0 : (uint64_t)value;
}

static bool is_on_left(struct reader *reader, unsigned number)
{
    if (!number || reader->is_cblas)
        return integer(reader, number) == CBLAS_LEFT ||
               integer(reader, number) == CBLAS_NOT_TRANSPOSED;
    const char *side = pointer(reader, number, 1);
    return side && (ascii_lower(*side) == 'l' || ascii_lower(*side) == 'n');
}

enum scalar { SCALAR_ZERO, SCALAR_ONE, SCALAR_OTHER };

/* By its bits, since a hook may use no floating point. */
static enum scalar scalar_of(uint64_t bits, bool is_single)
{
    uint64_t one = is_single ? 0x3f800000 : UINT64_C(0x3ff0000000000000);
    bits = is_single ? (uint32_t)bits : bits;
    if (!(bits << (is_single ? 33 : 1)))
        return SCALAR_ZERO;
    return bits == one ? SCALAR_ONE : SCALAR_OTHER;
}

static enum scalar scalar_at(struct reader *reader, uintptr_t address, bool is_single)
{
    uint64_t bits = 0;
    size_t bytes = is_single ? sizeof(float) : sizeof(double);
    if (address % sizeof(float) || !is_readable(reader->calls, address) ||
        !is_readable(reader->calls, address + bytes - 1))
        return SCALAR_OTHER;
    if (is_single)
        bits = *(const uint32_t *)address;
    else
        __builtin_memcpy(&bits, (const void *)address, sizeof bits);
    return scalar_of(bits, is_single);
}

/* Alpha or beta. CBLAS passes a real one by value, in the next floating-point register. */
static enum scalar factor(struct reader *reader, struct blas_name name, bool is_beta)
{
    const struct blas_routine *routine = name.routine;
    bool alpha_is_real = !name.is_complex || routine->has_real_alpha;
    bool is_real = is_beta ? !name.is_complex || routine->has_real_beta : alpha_is_real;
    size_t part_bytes = name.is_complex ? name.element_bytes / 2 : name.element_bytes;
    bool is_single = part_bytes == sizeof(float);

    if (name.is_cblas && is_real)
        return scalar_of(diverted_real_argument(is_beta && alpha_is_real), is_single);
    uintptr_t address = argument(reader, is_beta ? routine->beta : routine->alpha);
    enum scalar real_part = scalar_at(reader, address, is_single);
    return is_real || real_part == SCALAR_OTHER ||
                   scalar_at(reader, address + part_bytes, is_single) == SCALAR_ZERO
               ? real_part
               : SCALAR_OTHER;
}

void blas_call_describe(struct thread *thread, const struct diverted_call *call,
                        struct blas_name name, struct span library, struct call_frame *frame,
                        bool is_outermost)
{
    const struct blas_routine *routine = name.routine;
    struct reader reader = { calls_of(thread), call, name.is_cblas, false };
    struct blas_shape shape = {
        .m = dimension(&reader, routine->m),
        .n = dimension(&reader, routine->n),
        .k = dimension(&reader, routine->k),
        .on_left = is_on_left(&reader, routine->side),
        .has_zero_alpha = routine->alpha && factor(&reader, name, false) == SCALAR_ZERO,
    };
    shape.has_scaling_beta =
        shape.has_zero_alpha && routine->beta && factor(&reader, name, true) == SCALAR_OTHER;
    bool is_query = integer(&reader, routine->workspace) == -1;

    frame->blas_flops = reader.failed || is_query ? 0 : blas_flops(name, shape);
    frame->credit->open_flops = is_outermost ? frame->blas_flops : 0;
    if (routine->may_stop_early)
        frame->blas_status = pointer(&reader, routine->arguments, sizeof(int32_t));
    if (!is_outermost)
        return;
    if (!routine->matrix) {
        calls_begin_blas(thread, NULL);
        return;
    }
    struct driver_call driver = {
        .matrix = argument(&reader, routine->matrix),
        .columns = routine->matrix_is_n_by_k ? shape.k : shape.n,
        .column_bytes = (routine->matrix_is_n_by_k ? shape.n : shape.m) * name.element_bytes,
        .stride_bytes = dimension(&reader, routine->matrix + 1) * name.element_bytes,
        .library = span_has(library, call->return_address) ? (struct span){ 0, 0 } : library,
    };
    calls_begin_blas(thread, &driver);
}

/* Nobody else may touch a matrix that a driver is writing, so whoever does is its worker. */
static bool works_for(const struct driver_call *driver, const struct diverted_call *call,
                      struct blas_name name)
{
    size_t stride = __atomic_load_n(&driver->stride_bytes, __ATOMIC_RELAXED);
    if (span_has(driver->library, call->return_address))
        return true;
    for (unsigned i = 0; stride && i < name.routine->arguments + (unsigned)name.is_cblas; i++) {
        uintptr_t offset = diverted_argument(call, i) - driver->matrix;
        if (offset / stride < driver->columns && offset % stride < driver->column_bytes)
            return true;
    }
    return false;
}

bool blas_call_is_nested(const struct thread *thread, const struct diverted_call *call,
                         struct blas_name name)
{
    const struct calls_state *calls = calls_of(thread);
    const struct thread *other;

    if (calls->blas_depth ||
        (calls->born_in && calls->born_in->blas_serial == calls->born_in_serial))
        return true;
    for (unsigned cursor = 0; calls_open_drivers && (other = thread_state_next(&cursor));)
        if (__atomic_load_n(&calls_of(other)->in_driver, __ATOMIC_ACQUIRE) &&
            works_for(&calls_of(other)->driver, call, name))
            return true;
    return false;
}
