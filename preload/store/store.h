/* The mapped record file of this process image. No descriptor stays open, so the program can
 * close them all, change its root or its user, and be killed, and the record goes on. */
#ifndef TACHO_STORE_STORE_H
#define TACHO_STORE_STORE_H

#include "shared/record.h"

#include <stdbool.h>

/* Creates the file with this header. Returns 0 or an errno. */
int store_open(const char *directory, unsigned mode, const struct record_header *header);

/* In a new child: starts its own file, with the parent's events, notes and modules. */
int store_reopen_after_fork(const struct record_header *header);

struct record_header *store_header(void);
const char *store_path(void);

/* Call it before touching the record after a pause. If the file was truncated or overwritten, or
 * can no longer be written, the record goes on in zeroed scratch memory, where it cannot raise
 * SIGBUS. False from then on. It costs a system call, and is safe in a signal handler. */
bool store_check(void);

/* The same, unless that was done in the last 0.5 ms. A short thread cannot afford more. */
bool store_check_if_stale(void);

/* The same for one word that is about to be written, for many threads at once. */
bool store_check_word(void *word);

/* Zeroed space with its block header filled in, or NULL. It calls store_check_if_stale. */
void *store_claim(enum block_type type, size_t bytes);

/* The same for a block that children inherit. */
void *store_claim_inherited(enum block_type type, size_t bytes);

/* Takes now the page faults that the next claims, of this size in all, would take. */
void store_reserve_ahead(size_t bytes);

/* The space that series may fill; the rest is kept for the totals of later threads. */
size_t store_series_budget(void);

uint32_t store_offset_of(const void *block);

/* The blocks that are claimed so far follow each other in memory from store_at(0) on. */
void *store_at(uint32_t offset);

/* Either text may be NULL. */
void store_note(enum note_code code, int number, const char *subject, const char *reason);
void store_note_cause(enum note_code code, enum note_cause cause, const char *reason);
void store_limit_reached(enum limit_flag limit);

/* Ends all claims and gives the unused space back; blocks already claimed stay writable.
 * With seal, the caller promises that they will not be written, and the file gets a checksum.
 * False if store_check is. */
bool store_close(bool seal);

/* Removes the closed file, now that a whole copy exists at that path, which must stay valid. */
void store_hand_over(const char *copy);

/* Undoes store_close and store_hand_over, after an exec that failed. */
void store_resume(void);

#endif
