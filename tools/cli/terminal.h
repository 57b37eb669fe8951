/* A full-screen display on any descendant of the VT100, which needs no library. */
#ifndef BW_CLI_TERMINAL_H
#define BW_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>
#include <termios.h>

/* A larger window is used only this far. */
enum { MOST_ROWS = 200, MOST_COLUMNS = 512 };

/* The colours from INK_FIRST_COLOUR on are told apart with any kind of colour vision. */
typedef enum ink { INK_PLAIN, INK_BOLD, INK_FAINT, INK_FIRST_COLOUR, INK_COLOURS = 6 } ink;

enum { FULL_BLOCK = 0x2588 };

typedef struct terminal_cell {
    uint16_t character; /* Unicode */
    uint16_t ink;
} terminal_cell;

typedef struct terminal {
    int rows, columns;
    bool unicode;
    int colours; /* 0, 8 or 256 */
    bool has_keys;
    struct termios keyboard; /* as it was */
    terminal_cell cells[MOST_ROWS][MOST_COLUMNS], shown[MOST_ROWS][MOST_COLUMNS];
} terminal;

/* Whether standard output can show one. */
bool terminal_is_available(void);

/* Takes over standard output, until it is closed. NULL when memory runs out. */
terminal *terminal_open(void);

/* Puts the terminal back as it was. Accepts NULL. */
void terminal_close(terminal *screen);

/* Starts an empty picture of the window's present size. */
void terminal_clear(terminal *screen);

/* Both leave out what falls outside the window. The text is ASCII, and the column after it is
 * returned. */
void terminal_put(terminal *screen, int row, int column, int colour, uint16_t character);
int terminal_print(terminal *screen, int row, int column, int colour, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Sends the rows that have changed. */
void terminal_show(terminal *screen);

/* Waits for a key, a signal or the time to pass. Returns the key, or 0. `screen` may be NULL. */
int terminal_wait(terminal *screen, double seconds);

#endif
