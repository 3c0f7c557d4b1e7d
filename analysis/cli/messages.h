/* Saying what went wrong, and the exit status that goes with it. */
#ifndef TACHO_CLI_MESSAGES_H
#define TACHO_CLI_MESSAGES_H

enum { EXIT_USAGE = 2, EXIT_RUN_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

/* Writes "tacho: MESSAGE" on stderr, made printable. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Complains, and exits with EXIT_USAGE. */
void refuse(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* Flushes stdout. Returns the status, or EXIT_FAILURE if the output was lost. */
int finish_output(int status);

#endif
