// Builds a sketch with Arduino's own builder and AVR core, as Debian packs them, and runs it on an emulated Uno.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import {
  AVRIOPort,
  AVRTimer,
  AVRUSART,
  avrInstruction,
  CPU,
  PinState,
  portBConfig,
  timer0Config,
  usart0Config,
} from "avr8js";

const HERTZ = 16e6;
const MOST_SECONDS = 30;

/** The image of the sketch at `path`. The builder fails one that is too large for an Uno, and here any warning in the sketch does. */
export function buildSketch(path, folder) {
  const hardware = ["/usr/share/arduino/hardware", "/usr/share/arduino-builder"].flatMap((each) => ["-hardware", each]);
  // Debian's core uses DECIMAL_DIG, which its avr-gcc does not define for C++.
  const flags = "-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=9";
  const words = [...hardware, "-tools", "/usr/bin", "-fqbn", "arduino:avr:uno", "-warnings", "all", flags];
  const { status, stdout, stderr } = spawnSync("arduino-builder", [...words, "-build-path", folder, path], {
    encoding: "utf8",
  });
  const warnings = stderr.split("\n").filter((line) => line.includes("warning:") && !line.startsWith("/usr/"));
  if (status !== 0 || warnings.length > 0) throw new Error(stdout + stderr);
  execFileSync("avr-objcopy", ["-O", "binary", "-R", ".eeprom", `${basename(path)}.elf`, "image"], { cwd: folder });
  return readFileSync(join(folder, "image"));
}

/** Sends `text` at the sketch's baud rate. Gives the first `count` lines that come back, and whether the LED was lit after each. */
export function runSketch(image, text, count) {
  const flash = new Uint8Array(0x8000);
  flash.set(image);
  const cpu = new CPU(new Uint16Array(flash.buffer), 0x800);
  new AVRTimer(cpu, timer0Config);
  const port = new AVRIOPort(cpu, portBConfig);
  const serial = new AVRUSART(cpu, usart0Config, HERTZ);
  const replies = [];
  serial.onLineTransmit = (line) => replies.push({ line: line.trimEnd(), lit: port.pinState(5) === PinState.High });
  const runUntil = (done) => {
    while (!done()) {
      if (cpu.cycles > MOST_SECONDS * HERTZ) throw new Error("the sketch did not answer");
      avrInstruction(cpu);
      cpu.tick();
    }
  };
  for (const byte of Buffer.from(text)) {
    runUntil(() => serial.rxEnable && !serial.rxBusy);
    serial.writeByte(byte);
  }
  runUntil(() => replies.length >= count);
  return replies;
}
