// Reads a door's motion from the serial port, a sample a line, and lights the LED while the door moves.
// On a board with a sensor, call onSample from the sensor's loop instead, at the recordings' rate of 52 Hz.

#include "generated/door.h"

const uint8_t REPEATS = 3;

door_state state;
door_debouncer debouncer;

void startRecording() {
  door_reset(&state);
  debouncer = door_debouncer();
}

// Prints each window's answer, and then the debounced one.
void onSample(const door_input &sample) {
  door_label answer;
  if (!door_push(&state, &sample, &answer)) return;

  const door_label settled = door_debounce(&debouncer, answer, REPEATS);
  digitalWrite(LED_BUILTIN, settled == DOOR_LABEL_STILL ? LOW : HIGH);
  Serial.print(door_label_name(answer));
  Serial.print(" ");
  Serial.println(door_label_name(settled));
}

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  Serial.begin(115200);
  startRecording();
}

void loop() {
  if (!Serial.available()) return;

  if (Serial.peek() == '#') {  // A recording starts with a comment and a header.
    Serial.find('\n');
    Serial.find('\n');
    startRecording();
    return;
  }

  door_input sample;
  Serial.find(',');  // Skips the time.
  sample.gyroX_dps = Serial.parseFloat();
  sample.gyroY_dps = Serial.parseFloat();
  sample.gyroZ_dps = Serial.parseFloat();
  sample.accX_g = Serial.parseFloat();
  sample.accY_g = Serial.parseFloat();
  sample.accZ_g = Serial.parseFloat();
  Serial.find('\n');
  onSample(sample);
}
