#include "top/screen.h"

#include "util/clock.h"
#include "util/list.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define TO_OTHER_SCREEN "\033[?1049h\033[?25l" /* with the cursor hidden */
#define TO_USUAL_SCREEN "\033[?25h\033[?1049l"
#define TO_TOP "\033[H"
#define CLEAR_LINE "\033[2K"
#define CLEAR_BELOW "\033[J"

static const int handled[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH };

static volatile sig_atomic_t fatal_signal, must_stop, was_continued, was_resized;
static sigset_t usual_mask; /* our signals come only while we wait */
static struct termios usual_modes;
static bool is_taken, reads_keys;

bool screen_is_available(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
}

void screen_measure(size_t *lines, size_t *columns)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row || !size.ws_col)
        return;
    *lines = size.ws_row;
    *columns = size.ws_col;
}

static void note_signal(int number)
{
    if (number == SIGTSTP)
        must_stop = true;
    else if (number == SIGCONT)
        was_continued = true;
    else if (number == SIGWINCH)
        was_resized = true;
    else
        fatal_signal = number;
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDOUT_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* In the background, the terminal is the shell's. */
static void take_terminal(void)
{
    if (is_in_background())
        return;
    reads_keys = is_taken ? reads_keys : !tcgetattr(STDIN_FILENO, &usual_modes);
    if (reads_keys) {
        struct termios modes = usual_modes;
        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        modes.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    if (!is_taken)
        fputs(TO_OTHER_SCREEN, stdout);
    is_taken = true;
}

static void give_terminal_back(void)
{
    if (!is_taken)
        return;
    is_taken = false;
    fputs(TO_USUAL_SCREEN, stdout);
    fflush(stdout);
    if (reads_keys && !is_in_background())
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_modes);
}

void screen_open(void)
{
    sigset_t ours;
    sigemptyset(&ours);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&ours, handled[i]);
    sigprocmask(SIG_BLOCK, &ours, &usual_mask);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        if (signal(handled[i], note_signal) == SIG_IGN)
            signal(handled[i], SIG_IGN);
    setvbuf(stdout, NULL, _IOFBF, 0);
    atexit(give_terminal_back);
    take_terminal();
}

/* No newline follows the last line, since it could scroll the screen. Each line is cleared before
 * it is written, since clearing after a full one would take its last character. */
void screen_draw(const char *text)
{
    if (!is_taken || is_in_background())
        return;
    fputs(TO_TOP, stdout);
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1)
        printf("%s%s%.*s", line == text ? "" : "\r\n", end[1] ? CLEAR_LINE : CLEAR_BELOW,
               (int)(end - line), line);
    if (!*text)
        fputs(CLEAR_BELOW, stdout);
    fflush(stdout);
}

/* Lets the signal do what it does by default. */
static void raise_by_default(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    signal(number, note_signal);
}

/* A terminal that has hung up gives no more keys, and that ends the view too. */
static bool reads_quit(void)
{
    char key;
    return read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q';
}

enum screen_event screen_wait(double until_s)
{
    for (;;) {
        double left_s = fmax(until_s - clock_seconds(CLOCK_MONOTONIC), 0);
        struct timespec timeout = timespec_of(left_s);
        struct pollfd keys = { is_taken && reads_keys ? STDIN_FILENO : -1, POLLIN, 0 };
        int ready = ppoll(&keys, 1, &timeout, &usual_mask);

        if (fatal_signal || ferror(stdout) || (ready > 0 && reads_quit()))
            return SCREEN_QUIT;
        if (must_stop) {
            give_terminal_back();
            raise_by_default(SIGTSTP);
        }
        /* A shell may bring a running job to the foreground without any signal. */
        if (must_stop || was_continued || was_resized || (!is_taken && !is_in_background())) {
            must_stop = was_continued = was_resized = false;
            take_terminal();
            return SCREEN_NEEDS_DRAWING;
        }
        if (!ready)
            return SCREEN_TIME_IS_UP;
    }
}

void screen_close(void)
{
    give_terminal_back();
    if (fatal_signal)
        raise_by_default(fatal_signal);
}
