// Builds a C program for an AVR or a Cortex-M0+ and runs it in a cycle-counting emulator, or for an ESP8266, in QEMU.
// It is JavaScript so that the benchmarks, which run on plain Node, can use it too.

import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { avrInstruction, CPU } from "avr8js";
import { RP2040 } from "rp2040js";

const MOST_STEPS = 2e9;

// A program reads its input from one register and writes its output to it. A write to a second register stops it.
const ports = (data, stop) => `#include <stddef.h>
#define PORT(address) (*(volatile unsigned char *)(address))
static inline void get(void *to, size_t bytes) {
  for (size_t at = 0; at < bytes; at++) ((unsigned char *)to)[at] = PORT(${data});
}
static inline void put(const void *from, size_t bytes) {
  for (size_t at = 0; at < bytes; at++) PORT(${data}) = ((const unsigned char *)from)[at];
}
static inline void stop(void) { PORT(${stop}) = 0; }
`;

function atmega(flashBytes, ramBytes, image, io) {
  const flash = new Uint8Array(flashBytes);
  flash.set(image);
  const cpu = new CPU(new Uint16Array(flash.buffer), ramBytes);
  const pushedByCall = cpu.pc22Bits ? 3 : 2;
  cpu.readHooks[0x4a] = io.read;
  cpu.writeHooks[0x4a] = (byte) => io.write(byte);
  cpu.writeHooks[0x4b] = () => io.stop();
  const step = () => {
    avrInstruction(cpu);
    cpu.tick();
  };
  return {
    step,
    pc: () => cpu.pc * 2,
    sp: () => cpu.SP,
    cycles: () => cpu.cycles,
    returnAddress: () => Buffer.from(cpu.data.buffer).readUIntBE(cpu.SP + 1, pushedByCall) * 2,
    pushedByCall,
  };
}

let rp2040;

function cortex(image, io) {
  rp2040 ??= new RP2040();
  const { core } = rp2040;
  rp2040.flash.set(image);
  const write = (offset, value) => (offset === 0 ? io.write(value & 0xff) : io.stop());
  rp2040.peripherals[0x40070] = { readUint32: io.read, writeUint32: write, writeUint32Atomic: write };
  core.SP = 0x20040000;
  core.PC = io.symbols.get("main") & ~1;
  return {
    step: () => core.executeInstruction(),
    pc: () => core.PC,
    sp: () => core.SP,
    cycles: () => core.cycles,
    returnAddress: () => core.LR & ~1,
    pushedByCall: 0,
  };
}

const avr = (chip, flashBytes, ramBytes) => ({
  tools: "avr-",
  flags: [`-mmcu=${chip}`],
  double: 4,
  ports: ports("0x4a", "0x4b"),
  start: (image, io) => atmega(flashBytes, ramBytes, image, io),
});

// QEMU runs the ESP8266's instructions as a Linux process, whose system calls 12, 13 and 118 read, write and exit.
const SYSTEM_CALLS = `#include <stddef.h>
static inline void system_call(int number, int file, const void *data, size_t bytes) {
  __asm__ volatile("mov a2, %0; mov a6, %1; mov a3, %2; mov a4, %3; syscall"
    : : "r"(number), "r"(file), "r"(data), "r"(bytes) : "a2", "a3", "a4", "a6", "memory");
}
static inline void get(void *to, size_t bytes) { system_call(12, 0, to, bytes); }
static inline void put(const void *from, size_t bytes) { system_call(13, 1, from, bytes); }
static inline void stop(void) { system_call(118, 0, NULL, 0); }
`;

/** `double` is that type's size, and `ports` is C that defines `get(to, bytes)`, `put(from, bytes)` and `stop()`. */
export const BOARDS = {
  atmega328p: avr("atmega328p", 0x8000, 0x800),
  atmega2560: avr("atmega2560", 0x40000, 0x2100),
  esp8266: {
    tools: "xtensa-lx106-elf-",
    flags: ["-DESP8266", "-mlongcalls", "-nostartfiles", "-Wl,--entry=main"],
    double: 8,
    ports: SYSTEM_CALLS,
    emulator: "qemu-xtensa",
  },
  "cortex-m0": {
    tools: "arm-none-eabi-",
    flags: ["-mcpu=cortex-m0", "-mthumb", "-nostartfiles", "-Wl,--entry=main,-Ttext=0x10000000,-Tdata=0x20000000"],
    double: 8,
    ports: ports("0x40070000", "0x40070004"),
    start: cortex,
  },
};

/** Compiles `source` in `folder`, as C unless `cpp`. On the Cortex nothing sets up static RAM before `main`. */
export function buildFirmware(chip, folder, source, { flags = [], cpp = false } = {}) {
  const { tools, flags: chipFlags } = BOARDS[chip];
  const run = (tool, ...words) => execFileSync(tools + tool, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  const file = cpp ? "firmware.cpp" : "firmware.c";
  writeFileSync(join(folder, file), source);
  const small = ["-Os", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"];
  run(
    // By its ending the file is still C++, and g++ would link a library that not every toolchain has.
    "gcc",
    ...chipFlags,
    cpp ? "-std=c++11" : "-std=c99",
    ...small,
    file,
    ...flags,
    "-o",
    "firmware.elf",
  );
  const sections = tools === "avr-" ? [".text", ".data"] : [".text", ".rodata"];
  run("objcopy", "-O", "binary", ...sections.flatMap((name) => ["-j", name]), "firmware.elf", "firmware.bin");
  const listed = run("nm", "firmware.elf").matchAll(/^(\w+) \w (.+)$/gm);
  const symbols = new Map(Array.from(listed, ([, address, name]) => [name, Number.parseInt(address, 16)]));
  return { chip, folder, image: readFileSync(join(folder, "firmware.bin")), symbols };
}

/** The input is a file, since a read from a pipe may come short. */
function runInQemu(emulator, folder, input) {
  writeFileSync(join(folder, "input"), Buffer.from(input));
  const file = openSync(join(folder, "input"));
  try {
    const words = ["-cpu", "lx106", "-xtensa-abi-call0", "firmware.elf"];
    return { output: execFileSync(emulator, words, { cwd: folder, stdio: [file], maxBuffer: 1 << 28 }) };
  } finally {
    closeSync(file);
  }
}

/**
 * Runs until the program stops or reads past its input, and returns what it wrote. For each call of the
 * function `watch`, `calls` has the cycles from its first instruction through its return, and the stack it took.
 */
export function runFirmware({ chip, folder, image, symbols }, input = [], watch = undefined) {
  if (BOARDS[chip].emulator) return runInQemu(BOARDS[chip].emulator, folder, input);
  const output = [];
  const calls = [];
  let [read, running] = [0, true];
  const cpu = BOARDS[chip].start(image, {
    symbols,
    read: () => {
      running &&= read < input.length;
      return input[read++];
    },
    write: (byte) => {
      output.push(byte);
    },
    stop: () => {
      running = false;
    },
  });
  const entry = watch ? symbols.get(watch) & ~1 : -1;
  for (let steps = 0; running; steps++) {
    if (steps > MOST_STEPS) throw new Error(`the program on the ${chip} did not stop`);
    if (cpu.pc() !== entry) {
      cpu.step();
      continue;
    }
    const [start, top, back] = [cpu.cycles(), cpu.sp(), cpu.returnAddress()];
    let lowest = top;
    for (; cpu.pc() !== back && steps <= MOST_STEPS; steps++) {
      cpu.step();
      lowest = Math.min(lowest, cpu.sp());
    }
    calls.push({ cycles: cpu.cycles() - start, stack: top - lowest + cpu.pushedByCall });
  }
  return { output: Buffer.from(output), calls };
}
