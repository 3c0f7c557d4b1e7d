/* From the bytes of a file to a recording. Nothing in them is trusted until it has passed here. */
#ifndef TACHO_READ_PARSER_H
#define TACHO_READ_PARSER_H

#include "read/recording.h"
#include "shared/record.h"

/* The part of the header that every version has. */
enum { SHORTEST_HEADER_BYTES = offsetof(struct record_header, word_count) };

/* Takes over the allocated bytes. Returns NULL, or what is wrong with them; either way the
 * recording must be freed. verified_checksum, from an earlier reading or 0, is not summed again. */
const char *parse_recording(void *bytes, size_t size, uint64_t verified_checksum,
                            struct recording *recording);

/* Checks only what that part of a header can show. Returns NULL or what is wrong. */
const char *parse_header(const struct record_header *header, size_t file_size);

#endif
