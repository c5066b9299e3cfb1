// A bound on stack use, from a linked program: the heaviest chain of frames along its calls and jumps.

interface Routine {
  frame: number;
  readonly reaches: Set<string>;
}

/** Bytes that one ARM or AVR instruction takes from the stack. Only AVR's registers come without braces. */
function pushed(instruction: string): number {
  const [, registers] = instruction.match(/^(?:push(?:\.w)?\s+|stmdb\s+sp!, )\{(.*)\}/) ?? [];
  if (registers) return 4 * registers.split(",").length;
  const [, bytes] = instruction.match(/^(?:sub\S*\s+sp, (?:sp, )?#|str.*\[sp, #-(?=\d+\]!))(\d+)/) ?? [];
  return bytes ? Number(bytes) : Number(/^push\s/.test(instruction));
}

/** An instruction after which the next does not run, or a constant among the instructions. */
const ENDS = /^(?:ret|r?jmp|ijmp|b|b\.[nw]|bx|nop|\.\w+)(?:\s|$)|^(?:pop|ldm).*pc\}|^ldr\S*\s+pc/;

/**
 * `listing` is from `objdump -d --no-show-raw-insn`, and `usage` from `-fstack-usage`, which is the last word on the
 * functions that it covers. The rest are the compiler's own routines, some of which run on into the next.
 */
export function stackBound(listing: string, usage: string, entries: readonly string[], returnAddress: number): number {
  const unnumbered = (name: string): string => name.replace(/\.\d+/g, "");
  const reported = new Map<string, number>();
  for (const [, name, bytes] of usage.matchAll(/:([\w.]+)\t(\d+)\t/g)) {
    reported.set(unnumbered(name), Math.max(Number(bytes), reported.get(unnumbered(name)) ?? 0));
  }

  const routines = new Map<string, Routine>();
  let runsOn: Routine | undefined;
  for (const [, name, text] of listing.matchAll(/^[\da-f]+ <(.+)>:\n((?:.+\n)*)/gm)) {
    const instructions = text.match(/(?<=:\t).*/g) ?? [];
    const known = reported.get(unnumbered(name));
    const frame = known ?? instructions.reduce((sum, each) => sum + pushed(each), returnAddress);
    const targets = instructions.flatMap((each) => each.match(/^(?:c?b|r?call|r?jmp).*<([^+>]+)/)?.[1] ?? []);
    const routine = { frame, reaches: new Set(targets) };
    routines.set(name, routine);
    runsOn?.reaches.add(name);
    runsOn = known === undefined && !ENDS.test(instructions.at(-1) ?? "ret") ? routine : undefined;
  }

  // No generated function calls itself, so a routine that is met again on the way down is only a loop's target.
  const depths = new Map<string, number>();
  const waiting = [...entries];
  for (let name = waiting.at(-1); name !== undefined; name = waiting.at(-1)) {
    const { frame = 0, reaches = [] } = routines.get(name) ?? {};
    if (!depths.has(name)) depths.set(name, 0);
    const next = [...reaches].find((each) => !depths.has(each));
    if (next) {
      waiting.push(next);
      continue;
    }
    depths.set(name, frame + [...reaches].reduce((most, each) => Math.max(most, depths.get(each) ?? 0), 0));
    waiting.pop();
  }
  return Math.max(...entries.map((name) => depths.get(name) ?? 0));
}
