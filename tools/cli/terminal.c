#include "terminal.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The second screen, with no cursor and no wrapping; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[0m\033[?7h\033[?25h\033[?1049l"

static atomic_bool must_suspend, must_repaint;

static void note_signal(int number)
{
    must_suspend = must_suspend || number == SIGTSTP;
    must_repaint = true;
}

static void set_handlers(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGTSTP, &action, NULL);
    sigaction(SIGCONT, &action, NULL);
    sigaction(SIGWINCH, &action, NULL);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

bool terminal_is_available(void)
{
    return isatty(STDOUT_FILENO) && *variable("TERM") && strcmp(variable("TERM"), "dumb") != 0;
}

static void take_over(terminal *screen)
{
    screen->has_keys = tcgetattr(STDIN_FILENO, &screen->keyboard) == 0;
    if (screen->has_keys) {
        struct termios raw = screen->keyboard;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        raw.c_cc[VQUIT] = _POSIX_VDISABLE; /* it would leave the terminal like this */
        raw.c_cc[VMIN] = 1;
        raw.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
    set_handlers(note_signal);
    fputs(ENTER, stdout);
    must_repaint = true;
}

static void give_back(const terminal *screen)
{
    printf("\033[%d;1H\033[K" LEAVE, screen->rows); /* for a terminal that has one screen */
    fflush(stdout);
    if (screen->has_keys) {
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &screen->keyboard);
    }
    set_handlers(SIG_DFL);
}

terminal *terminal_open(void)
{
    terminal *screen = calloc(1, sizeof *screen);
    if (!screen) {
        return NULL;
    }
    const char *name = variable("TERM"), *locale = variable("LC_ALL");
    locale = *locale ? locale : variable("LC_CTYPE");
    locale = *locale ? locale : variable("LANG");
    const bool plain = strncmp(name, "vt", 2) == 0;
    /* The Linux console's fonts lack most of the blocks. */
    screen->unicode = (strcasestr(locale, "UTF-8") || strcasestr(locale, "utf8")) && !plain &&
                      strcmp(name, "linux") != 0;
    screen->colours = plain || *variable("NO_COLOR") ? 0 : strstr(name, "256color") ? 256 : 8;
    setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    take_over(screen);
    return screen;
}

void terminal_close(terminal *screen)
{
    if (screen) {
        give_back(screen);
    }
    free(screen);
}

void terminal_clear(terminal *screen)
{
    /* A serial line has no size. */
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    screen->rows = !size.ws_row ? 24 : size.ws_row < MOST_ROWS ? size.ws_row : MOST_ROWS;
    screen->columns = !size.ws_col ? 80 : size.ws_col < MOST_COLUMNS ? size.ws_col : MOST_COLUMNS;
    memset(screen->cells, 0, (size_t)screen->rows * sizeof *screen->cells);
}

void terminal_put(terminal *screen, int row, int column, int colour, uint16_t character)
{
    if (row >= 0 && row < screen->rows && column >= 0 && column < screen->columns) {
        screen->cells[row][column] = (terminal_cell){character, (uint16_t)colour};
    }
}

int terminal_print(terminal *screen, int row, int column, int colour, const char *format, ...)
{
    char text[MOST_COLUMNS + 1];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    for (const char *at = text; *at; at++) {
        terminal_put(screen, row, column++, colour, *at >= ' ' && *at <= '~' ? (uint16_t)*at : '?');
    }
    return column;
}

/* The colours are of middling lightness, to suit dark and light backgrounds alike. A solid
 * one is the background too, since a font's full block may not fill its cell. */
static void send_ink(const terminal *screen, int colour, bool solid)
{
    static const int of_256[INK_COLOURS] = {32, 172, 36, 175, 166, 74};
    static const int of_8[INK_COLOURS] = {4, 3, 2, 5, 1, 6};
    fputs(colour == INK_BOLD ? "\033[0;1m" : "\033[0m", stdout);
    for (int layer = 3; layer <= 3 + solid; layer++) {
        if (screen->colours == 256 && colour >= INK_FAINT) {
            printf("\033[%d8;5;%dm", layer,
                   colour == INK_FAINT ? 244 : of_256[colour - INK_FIRST_COLOUR]);
        } else if (screen->colours && colour >= INK_FIRST_COLOUR) {
            printf("\033[%d%dm", layer, of_8[colour - INK_FIRST_COLOUR]);
        }
    }
}

static void send_row(const terminal *screen, int row)
{
    const terminal_cell *cells = screen->cells[row];
    int end = screen->columns;
    while (end > 0 && cells[end - 1].character <= ' ') {
        end--;
    }
    printf("\033[%d;1H", row + 1);
    bool solid = false;
    for (int column = 0, colour = -1; column < end; column++) {
        const unsigned character = cells[column].character;
        if (solid != (character == FULL_BLOCK) ||
            (character > ' ' && cells[column].ink != colour)) {
            solid = character == FULL_BLOCK;
            colour = cells[column].ink;
            send_ink(screen, colour, solid);
        }
        if (character < 0x80) {
            putchar(character ? (int)character : ' ');
        } else { /* lines and blocks, which take three bytes */
            printf("%c%c%c", 0xe0 | character >> 12, 0x80 | (character >> 6 & 0x3f),
                   0x80 | (character & 0x3f));
        }
    }
    fputs(end < screen->columns ? "\033[0m\033[K" : "", stdout);
}

void terminal_show(terminal *screen)
{
    const bool everything = atomic_exchange(&must_repaint, false);
    fputs(everything ? "\033[0m\033[2J" : "", stdout);
    for (int row = 0; row < screen->rows; row++) {
        if (everything ||
            memcmp(screen->cells[row], screen->shown[row], sizeof *screen->cells) != 0) {
            send_row(screen, row);
            memcpy(screen->shown[row], screen->cells[row], sizeof *screen->cells);
        }
    }
    fflush(stdout);
}

int terminal_wait(terminal *screen, double seconds)
{
    struct pollfd keys = {screen && screen->has_keys ? STDIN_FILENO : -1, POLLIN, 0};
    unsigned char key = 0;
    if (poll(&keys, 1, (int)ceil(1e3 * fmax(seconds, 0))) > 0 && screen &&
        read(STDIN_FILENO, &key, 1) != 1) {
        return 'q'; /* the terminal has gone */
    }
    if (screen && atomic_exchange(&must_suspend, false)) {
        give_back(screen);
        raise(SIGTSTP);
        take_over(screen);
    }
    must_repaint = must_repaint || key == '\f';
    return key;
}
