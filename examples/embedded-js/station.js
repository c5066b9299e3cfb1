// A weather station's script. `predict` comes from generated/weather.es5.js, which the engine loads first.

// These stand in for the sensors. One that has failed gives null.
var days = [
  { precipitation: 0, temp_max: 27.8, temp_min: 14.4, wind: 2.1 },
  { precipitation: 12.4, temp_max: 9.4, temp_min: 5, wind: 5.3 },
  { precipitation: 8.1, temp_max: 1.7, temp_min: -2.8, wind: 4.6 },
  { precipitation: 3.3, temp_max: 11.1, temp_min: null, wind: 3 },
];
var day;

for (day = 0; day < days.length; day++) {
  print("day", day + 1, predict(days[day]));
}
