#ifndef TACHO_CLI_EVENT_CHECK_H
#define TACHO_CLI_EVENT_CHECK_H

/* Refuses a list with a name that PAPI does not know, and offers the nearest. A real event that
 * does not count here passes: the job runs, and its report says so. */
void event_check(const char *list);

#endif
