/* All that main.c needs of a board: a serial line. */

#ifndef BOARD_H
#define BOARD_H

void board_start(void);
char board_read(void);
void board_write(char byte);

#endif
