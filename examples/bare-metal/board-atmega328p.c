/* The UART of an ATmega328P at 16 MHz, as on an Arduino Uno: 9600 baud, 8N1. */

#include <avr/io.h>

#include "board.h"

void board_start(void) {
  UBRR0 = 103;
  UCSR0B = _BV(RXEN0) | _BV(TXEN0);
}

char board_read(void) {
  loop_until_bit_is_set(UCSR0A, RXC0);
  return (char)UDR0;
}

void board_write(char byte) {
  loop_until_bit_is_set(UCSR0A, UDRE0);
  UDR0 = (uint8_t)byte;
}
