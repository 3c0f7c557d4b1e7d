#include "store/store.h"

#include "abi/checksum.h"
#include "base/memory.h"
#include "base/syscall.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    MAX_INHERITED = 1024,
    MAX_NAME_ATTEMPTS = 100,
    RESIDENT_BYTES = 512 * 1024,
    HEADER_BYTES =
        (sizeof(struct record_header) + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT * RECORD_ALIGNMENT,
};

static struct record_header *header;
static size_t capacity;
static const char *directory;
static unsigned file_mode;
static char path[PATH_MAX];
static struct stat identity;
static uint32_t inherited[MAX_INHERITED];
static _Atomic unsigned inherited_count;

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
static long create_file(const struct record_header *facts)
{
    long file = -EEXIST;
    for (unsigned i = 0; file == -EEXIST && i < MAX_NAME_ATTEMPTS; i++) {
        name_file(facts, facts->start_unix_ns / 1000 + i);
        file = sys_call(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    return file;
}

/* The header goes in first, so that a reader never meets a file without one. */
static long map_file(long file, const struct record_header *facts)
{
    long result = sys_call(SYS_pwrite64, file, facts, sizeof *facts, 0);
    if (result >= 0 && result != sizeof *facts)
        result = -ENOSPC;
    if (result >= 0)
        result = sys_call(SYS_ftruncate, file, capacity);
    if (result >= 0)
        result = sys_call(SYS_fstat, file, &identity);
    if (result >= 0 && (identity.st_mode & 0777) != file_mode)
        sys_call(SYS_fchmod, file, file_mode);
    if (result >= 0)
        result = sys_call(SYS_mmap, NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (result < 0)
        return result;
    sys_call(SYS_madvise, result, capacity, MADV_RANDOM); /* no read-ahead through the hole */
    if (memory_reserve((void *)result))
        return result;
    memory_unmap((void *)result, capacity);
    return -ENOSPC;
}

int store_open(const char *in_directory, unsigned mode, const struct record_header *facts)
{
    struct record_header first = *facts;
    __builtin_memcpy(first.magic, RECORD_MAGIC, sizeof first.magic);
    first.version = RECORD_VERSION;
    first.header_size = first.used = HEADER_BYTES;

    header = NULL;
    directory = in_directory;
    file_mode = mode;
    capacity = allowed_capacity();
    if (capacity < 2 * HEADER_BYTES)
        return EFBIG;
    long file = create_file(&first);
    if (file < 0)
        return (int)-file;
    long start = map_file(file, &first);
    sys_call(SYS_close, file);
    if (start < 0) {
        sys_call(SYS_unlinkat, AT_FDCWD, path, 0);
        return (int)-start;
    }
    header = (struct record_header *)start;
    return 0;
}

int store_reopen_after_fork(const struct record_header *facts)
{
    char *parent = (char *)header;
    size_t parent_capacity = capacity;
    unsigned count = inherited_count < MAX_INHERITED ? inherited_count : MAX_INHERITED;
    int error = store_open(directory, file_mode, facts);

    inherited_count = 0;
    for (unsigned i = 0; !error && i < count; i++) {
        const struct record_block *block = (const struct record_block *)(parent + inherited[i]);
        void *copy = inherited[i] ? store_claim_inherited(block->type, block->size) : NULL;
        if (copy)
            __builtin_memcpy(copy, block, block->size);
    }
    /* A hook that a forking signal handler interrupted may yet write through an old pointer. */
    sys_call(SYS_mmap, parent, parent_capacity, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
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

static bool reserve(uint64_t start, uint64_t end)
{
    /* The page that a block starts within was reserved for the block before it. */
    for (uint64_t at = round_up(start, SMALL_PAGE); at < end; at += SMALL_PAGE)
        if (!memory_reserve((char *)header + at))
            return false;
    /* Written pages live on in the page cache; they need not count as the program's memory. */
    if (start / RESIDENT_BYTES != end / RESIDENT_BYTES)
        sys_call(SYS_madvise, header, start / RESIDENT_BYTES * RESIDENT_BYTES, MADV_DONTNEED);
    return true;
}

void *store_claim(enum block_type type, size_t bytes)
{
    if (!header)
        return NULL;
    bool is_series = type == BLOCK_SAMPLES || type == BLOCK_CALLS;
    size_t limit = is_series ? store_series_budget() : capacity;
    uint64_t start = __atomic_load_n(&header->used, __ATOMIC_RELAXED);

    bytes = round_up(bytes, RECORD_ALIGNMENT);
    do {
        if (start & RECORD_CLOSED)
            return NULL;
        if (start + bytes > limit) {
            store_limit_reached(LIMIT_RECORD_FULL);
            return NULL;
        }
        if (!reserve(start, start + bytes)) {
            store_limit_reached(LIMIT_DISK_FULL);
            return NULL;
        }
    } while (!__atomic_compare_exchange_n(&header->used, &start, start + bytes, false,
                                          __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));

    struct record_block block = { type, (uint32_t)bytes }, *claimed = store_at((uint32_t)start);
    uint64_t whole;
    __builtin_memcpy(&whole, &block, sizeof whole);
    __atomic_store_n((uint64_t *)claimed, whole, __ATOMIC_RELEASE);
    return claimed;
}

void store_reserve_ahead(size_t bytes)
{
    uint64_t used = __atomic_load_n(&header->used, __ATOMIC_RELAXED);
    uint64_t page = round_up(used, SMALL_PAGE);
    if (page < used + bytes && page < capacity)
        memory_reserve((char *)header + page);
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
    return (uint32_t)((const char *)block - (const char *)header);
}

void *store_at(uint32_t offset)
{
    return (char *)header + offset;
}

void store_note(enum note_code code, int number, const char *subject, const char *reason)
{
    subject = subject ? subject : "";
    reason = reason ? reason : "";
    size_t subject_bytes = text_length(subject) + 1, reason_bytes = text_length(reason) + 1;
    struct record_note *note =
        store_claim_inherited(BLOCK_NOTE, sizeof *note + subject_bytes + reason_bytes);
    if (!note)
        return;
    note->code = NOTE_CODES; /* means nothing to a reader until the text is whole */
    note->number = number;
    text_append(note->text, subject_bytes, subject);
    text_append(note->text + subject_bytes, reason_bytes, reason);
    __atomic_store_n(&note->code, code, __ATOMIC_RELEASE);
}

void store_limit_reached(enum record_limit limit)
{
    if (header && !(header->limits & limit) && !(header->used & RECORD_CLOSED))
        __atomic_fetch_or(&header->limits, limit, __ATOMIC_RELAXED);
}

/* The name may lead elsewhere by now; only our own file is resized. */
static void resize(uint64_t bytes)
{
    struct stat found = { 0 };
    if (bytes > sys_limit(RLIMIT_FSIZE))
        return;
    long file =
        sys_call(SYS_openat, AT_FDCWD, path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return;
    if (!sys_call(SYS_fstat, file, &found) && found.st_dev == identity.st_dev &&
        found.st_ino == identity.st_ino)
        sys_call(SYS_ftruncate, file, bytes);
    sys_call(SYS_close, file);
}

void store_close(bool seal)
{
    uint64_t used =
        __atomic_fetch_or(&header->used, RECORD_CLOSED, __ATOMIC_ACQ_REL) & ~RECORD_CLOSED;
    if (seal)
        header->checksum = record_checksum(header, used);
    resize(used);
}

void store_resume(void)
{
    size_t allowed = allowed_capacity();
    uint64_t used = header->used & ~RECORD_CLOSED;
    if (allowed < capacity)
        capacity = allowed > used ? allowed : used;
    resize(capacity);
    __atomic_fetch_and(&header->used, ~RECORD_CLOSED, __ATOMIC_RELEASE);
}
