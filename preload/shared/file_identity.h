/* What tells the file that a process loaded from another that has taken its place since. */
#ifndef TACHO_SHARED_FILE_IDENTITY_H
#define TACHO_SHARED_FILE_IDENTITY_H

#include "shared/build_id.h"

#include <sys/stat.h>

/* Records hold this. It is all zero in older ones. */
struct file_identity {
    uint64_t size, modified_ns; /* only for a file with no build ID */
    struct build_id build_id;
    uint32_t reserved;
};

static inline uint64_t file_modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

#endif
