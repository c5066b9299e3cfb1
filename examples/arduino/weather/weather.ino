// Reads "precipitation temp_max temp_min wind" from the serial port, a day a line, and prints that day's weather.

#include "generated/weather.h"

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  Serial.begin(9600);
}

void loop() {
  if (!Serial.available()) return;

  weather_input day;
  day.precipitation = Serial.parseFloat();
  day.temp_max = Serial.parseFloat();
  day.temp_min = Serial.parseFloat();
  day.wind = Serial.parseFloat();
  Serial.find('\n');

  const weather_label weather = weather_predict(&day);
  digitalWrite(LED_BUILTIN, weather == WEATHER_LABEL_RAIN ? HIGH : LOW);
  Serial.println(weather_label_name(weather));
}
