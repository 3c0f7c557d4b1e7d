/* The library can only ignore a wrong setting; 'tacho run' can stop before the job starts. */
#ifndef TACHO_CLI_LAUNCH_SETTINGS_CHECK_H
#define TACHO_CLI_LAUNCH_SETTINGS_CHECK_H

/* Refuses a wrong value in any of the library's variables, naming the option that sets it. */
void settings_check(void);

#endif
