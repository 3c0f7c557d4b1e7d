#include "store/store.h"

#include "base/memory.h"
#include "base/signals.h"
#include "base/text.h"
#include "loader/vdso.h"
#include "shared/checksum.h"
#include "store/views.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    MAX_INHERITED = 4096,
    MAX_NAME_ATTEMPTS = 100,
    RESIDENT_BYTES = 512 * 1024,
    CHECK_HOLDS_NS = 500000,
};

static struct record_header *header;
static struct views views;
static _Atomic size_t capacity;
static const char *directory;
static unsigned file_mode;
static char path[PATH_MAX];
static struct stat identity;
static const char *_Atomic handed_to; /* the copy that stands for the file while that has no name */
static uint32_t inherited[MAX_INHERITED];
static _Atomic unsigned inherited_count;
static uint32_t writer;
static _Atomic size_t last_page; /* of the claimed blocks: any truncation that matters takes it */
static _Atomic bool is_lost;
static _Atomic uint64_t checked_ns;

/* Growing a file past RLIMIT_FSIZE raises SIGXFSZ, and the mapping counts against RLIMIT_AS. */
static size_t allowed_capacity(void)
{
    uint64_t bytes = RECORD_MAX_BYTES;
    uint64_t by_file = sys_limit(RLIMIT_FSIZE), by_memory = sys_limit(RLIMIT_AS) / 256;
    bytes = by_file < bytes ? by_file : bytes;
    bytes = by_memory < bytes ? by_memory : bytes;
    return bytes / RECORD_ALIGNMENT * RECORD_ALIGNMENT;
}

static void name_file(const struct record_header *facts, uint64_t stamp)
{
    path[0] = '\0';
    text_append(path, sizeof path, directory);
    text_append(path, sizeof path, "/");
    char *host = path + text_length(path);
    text_append(path, sizeof path, facts->host);
    for (; *host; host++)
        if (*host == '/' || *host <= ' ')
            *host = '_';
    text_append(path, sizeof path, ".");
    text_append_number(path, sizeof path, facts->pid);
    text_append(path, sizeof path, ".");
    text_append_number(path, sizeof path, stamp);
    text_append(path, sizeof path, RECORD_SUFFIX);
}

/* O_EXCL neither overwrites a file nor follows a link. */
static long create_at_path(void)
{
    return sys_call(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static long create_file(const struct record_header *facts)
{
    long file = -EEXIST;
    for (unsigned i = 0; file == -EEXIST && i < MAX_NAME_ATTEMPTS; i++) {
        name_file(facts, facts->start_unix_ns / 1000 + i);
        file = create_at_path();
    }
    return file;
}

/* The contents go in first, so that a reader never meets a file without a header. */
static long fill_file(long file, const void *contents, size_t bytes)
{
    long result = sys_call(SYS_pwrite64, file, contents, bytes, 0);
    if (result >= 0 && (size_t)result != bytes)
        result = -ENOSPC;
    if (result >= 0)
        result = sys_call(SYS_ftruncate, file, capacity);
    if (result >= 0)
        result = sys_call(SYS_fstat, file, &identity);
    if (result >= 0 && (identity.st_mode & 0777) != file_mode)
        sys_call(SYS_fchmod, file, file_mode);
    return result;
}

static long map_file(long file)
{
    /* A hook that a forking signal handler interrupted may yet use an offset of the parent's. */
    size_t parent_length = views_length(&views);
    long result = views_open(&views, file, capacity, parent_length);
    if (result < 0 && parent_length)
        result = views_open(&views, file, capacity, 0);
    if (result < 0 || memory_reserve(views_start(&views)))
        return result;
    memory_unmap(views_start(&views), views_length(&views));
    return -ENOSPC;
}

int store_open(const char *in_directory, unsigned mode, const struct record_header *facts)
{
    struct record_header first = *facts;
    record_describe_format(&first);

    header = NULL;
    handed_to = NULL;
    writer = facts->pid;
    last_page = 0;
    is_lost = false;
    checked_ns = vdso_now_ns();
    directory = in_directory;
    file_mode = mode;
    capacity = allowed_capacity();
    if (capacity < 2 * RECORD_HEADER_BYTES)
        return EFBIG;
    long file = create_file(&first);
    if (file < 0)
        return (int)-file;
    long result = fill_file(file, &first, sizeof first);
    if (result >= 0)
        result = map_file(file);
    sys_call(SYS_close, file);
    if (result < 0) {
        sys_call(SYS_unlinkat, AT_FDCWD, path, 0);
        return (int)-result;
    }
    header = (struct record_header *)views_start(&views);
    return 0;
}

int store_reopen_after_fork(const struct record_header *facts)
{
    struct views parent = views;
    unsigned count = inherited_count < MAX_INHERITED ? inherited_count : MAX_INHERITED;
    bool can_inherit =
        memory_is_readable((uintptr_t)views_start(&parent) + last_page) && header->pid == writer;
    int error = can_inherit ? store_open(directory, file_mode, facts) : EIO;

    inherited_count = 0;
    for (unsigned i = 0; !error && i < count; i++) {
        const struct record_block *block = (const void *)(views_start(&parent) + inherited[i]);
        void *copy = inherited[i] ? store_claim_inherited(block->type, block->size) : NULL;
        if (copy)
            __builtin_memcpy(copy, block, block->size);
    }
    /* A hook that a forking signal handler interrupted may yet write through an old pointer. */
    views_replace(&parent, -1);
    return error;
}

struct record_header *store_header(void)
{
    return header;
}

const char *store_path(void)
{
    return path;
}

size_t store_series_budget(void)
{
    return capacity / 8 * 7;
}

/* The name may lead elsewhere by now. Returns a negative number unless it leads to our file. */
static long reopen_file(void)
{
    struct stat found = { 0 };
    long file = sys_call(SYS_openat, AT_FDCWD, path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 || (!sys_call(SYS_fstat, file, &found) && found.st_dev == identity.st_dev &&
                     found.st_ino == identity.st_ino))
        return file;
    sys_call(SYS_close, file);
    return -ENOENT;
}

/* Valgrind and other emulators cannot make one mapping from another. */
static void extend_by_name(uint64_t end)
{
    long file = reopen_file();
    if (file < 0)
        return;
    views_extend(&views, file, end);
    sys_call(SYS_close, file);
}

static __attribute__((noinline)) bool bring_into_view(uint64_t end)
{
    uint64_t mask = signals_block_all();
    if (!views_extend(&views, -1, end))
        extend_by_name(end);
    /* If memory is short or a limit was lowered, this view is the last, and series thin out. */
    size_t length = views_length(&views), allowed = end <= length ? allowed_capacity() : 0;
    if (allowed < capacity && length < capacity)
        capacity = allowed > length ? allowed : length;
    signals_restore(mask);
    return end <= length;
}

static bool reserve(uint64_t start, uint64_t end)
{
    /* The page that a block starts within was reserved for the block before it. */
    for (uint64_t at = round_up(start, SMALL_PAGE); at < end; at += SMALL_PAGE)
        if (!memory_reserve(views_start(&views) + at))
            return false;
    /* Written pages live on in the page cache; they need not count as the program's memory. */
    if (start / RESIDENT_BYTES != end / RESIDENT_BYTES)
        views_evict(&views, start / RESIDENT_BYTES * RESIDENT_BYTES);
    return true;
}

/* Scratch memory has no pid either, so a thread that comes while another is replacing the views
 * does not go on before all are replaced. */
bool store_check(void)
{
    if (!header || is_lost)
        return false;
    checked_ns = vdso_now_ns();
    size_t page = last_page; /* first, since the view that is read next is then long enough */
    if (memory_reserve(views_start(&views) + page) && header->pid == writer)
        return true;
    uint64_t mask = signals_block_all();
    views_replace(&views, -1);
    is_lost = true;
    signals_restore(mask);
    return false;
}

bool store_check_if_stale(void)
{
    return header && !is_lost && (vdso_now_ns() - checked_ns < CHECK_HOLDS_NS || store_check());
}

bool store_check_word(void *word)
{
    return !is_lost && ((memory_reserve(word) && header->pid == writer) || store_check());
}

static void note_claimed(uint64_t end)
{
    size_t page = (end - 1) / SMALL_PAGE * SMALL_PAGE;
    for (size_t last = last_page; last < page;)
        atomic_compare_exchange_weak(&last_page, &last, page);
}

void *store_claim(enum block_type type, size_t bytes)
{
    if (!store_check_if_stale())
        return NULL;
    bool is_series = type == BLOCK_SAMPLES || type == BLOCK_CALLS || type == BLOCK_WAITS ||
                     type == BLOCK_STACK_NODES || type == BLOCK_GRAPH;
    size_t limit = is_series ? store_series_budget() : capacity;
    uint64_t start = __atomic_load_n(&header->used, __ATOMIC_RELAXED);

    bytes = round_up(bytes, RECORD_ALIGNMENT);
    do {
        if (start & RECORD_CLOSED)
            return NULL;
        if (start + bytes > limit ||
            (start + bytes > views_length(&views) && !bring_into_view(start + bytes))) {
            store_limit_reached(LIMIT_RECORD_FULL);
            return NULL;
        }
        if (!reserve(start, start + bytes)) {
            store_limit_reached(LIMIT_DISK_FULL);
            return NULL;
        }
    } while (!__atomic_compare_exchange_n(&header->used, &start, start + bytes, false,
                                          __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
    note_claimed(start + bytes);

    struct record_block block = record_block_start(type, (uint32_t)bytes);
    struct record_block *claimed = store_at((uint32_t)start);
    uint64_t whole;
    __builtin_memcpy(&whole, &block, sizeof whole);
    __atomic_store_n((uint64_t *)claimed, whole, __ATOMIC_RELEASE);
    return claimed;
}

void store_reserve_ahead(size_t bytes)
{
    uint64_t used = __atomic_load_n(&header->used, __ATOMIC_RELAXED);
    uint64_t page = round_up(used, SMALL_PAGE);
    if (page < used + bytes && page < views_length(&views))
        memory_reserve(views_start(&views) + page);
}

void *store_claim_inherited(enum block_type type, size_t bytes)
{
    void *block = store_claim(type, bytes);
    unsigned index = block ? inherited_count++ : MAX_INHERITED;
    if (index < MAX_INHERITED)
        inherited[index] = store_offset_of(block);
    return block;
}

uint32_t store_offset_of(const void *block)
{
    return (uint32_t)views_offset_of(&views, block);
}

void *store_at(uint32_t offset)
{
    return views_start(&views) + offset;
}

static void write_note(enum note_code code, int number, enum note_cause cause, const char *subject,
                       const char *reason)
{
    subject = subject ? subject : "";
    reason = reason ? reason : "";
    size_t subject_bytes = text_length(subject) + 1, reason_bytes = text_length(reason) + 1;
    struct record_note *note =
        store_claim_inherited(BLOCK_NOTE, sizeof *note + subject_bytes + reason_bytes);
    if (!note)
        return;
    note->code = RECORD_UNFINISHED_NOTE;
    note->cause = cause;
    note->number = number;
    text_append(note->text, subject_bytes, subject);
    text_append(note->text + subject_bytes, reason_bytes, reason);
    __atomic_store_n(&note->code, code, __ATOMIC_RELEASE);
}

void store_note(enum note_code code, int number, const char *subject, const char *reason)
{
    write_note(code, number, CAUSE_UNSPECIFIED, subject, reason);
}

void store_note_cause(enum note_code code, enum note_cause cause, const char *reason)
{
    write_note(code, 0, cause, NULL, reason);
}

void store_limit_reached(enum limit_flag limit)
{
    if (header && !(header->limits & limit) && !(header->used & RECORD_CLOSED))
        __atomic_fetch_or(&header->limits, limit, __ATOMIC_RELAXED);
}

static void resize(uint64_t bytes)
{
    long file = bytes <= sys_limit(RLIMIT_FSIZE) ? reopen_file() : -EFBIG;
    if (file < 0)
        return;
    sys_call(SYS_ftruncate, file, bytes);
    sys_call(SYS_close, file);
}

bool store_close(bool seal)
{
    if (!store_check_if_stale())
        return false;
    uint64_t used =
        __atomic_fetch_or(&header->used, RECORD_CLOSED, __ATOMIC_ACQ_REL) & ~RECORD_CLOSED;
    if (seal)
        header->checksum = record_checksum(store_at(0), used);
    resize(used);
    return true;
}

void store_hand_over(const char *copy)
{
    /* Should we resume and fail to make a new file, this one must have room without its name. */
    if (header->state != RECORD_EXITED)
        resize(capacity);
    sys_call(SYS_unlinkat, AT_FDCWD, path, 0);
    handed_to = copy;
}

/* A file cannot get its name back, so the record moves to a new one. What other threads write
 * between the copy and the switch is lost. */
static bool move_to_new_file(uint64_t used)
{
    long file = used <= sys_limit(RLIMIT_FSIZE) ? create_at_path() : -EFBIG;
    if (file < 0)
        return false;
    bool filled = fill_file(file, store_at(0), used) >= 0;
    if (filled)
        views_replace(&views, file);
    else
        sys_call(SYS_unlinkat, AT_FDCWD, path, 0);
    sys_call(SYS_close, file);
    return filled;
}

void store_resume(void)
{
    if (!store_check())
        return;
    uint64_t mask = signals_block_all();
    size_t allowed = allowed_capacity();
    uint64_t used = header->used & ~RECORD_CLOSED;
    if (allowed < capacity)
        capacity = allowed > used ? allowed : used;
    const char *copy = atomic_exchange(&handed_to, NULL);
    if (!copy)
        resize(capacity);
    else if (move_to_new_file(used))
        sys_call(SYS_unlinkat, AT_FDCWD, copy, 0);
    __atomic_fetch_and(&header->used, ~RECORD_CLOSED, __ATOMIC_RELEASE);
    signals_restore(mask);
}
