// Prints what a door does, each time that it changes. `createStream` comes from door/generated/door.es5.js, which the
// engine loads first.

var REPEATS = 3;
var stream = createStream(REPEATS);
var samples = 0;
var shown;

// biome-ignore lint/correctness/noUnusedVariables: the sensor's driver calls it, 52 times a second
function onSample(gyroX, gyroY, gyroZ, accX, accY, accZ) {
  var answer = stream.push({
    "gyroX[dps]": gyroX,
    "gyroY[dps]": gyroY,
    "gyroZ[dps]": gyroZ,
    "accX[g]": accX,
    "accY[g]": accY,
    "accZ[g]": accZ,
  });
  samples++;
  if (answer === undefined || answer === shown) return;
  shown = answer;
  print("sample", samples, answer);
}
