/* Standard input and output in place of a serial line, to try the program without a board. */

#include <stdio.h>
#include <stdlib.h>

#include "board.h"

void board_start(void) {}

char board_read(void) {
  const int byte = getchar();
  if (byte == EOF) exit(0);
  return (char)byte;
}

void board_write(char byte) {
  putchar(byte);
}
