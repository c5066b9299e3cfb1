// Fork-join parallelism within one job, over shared memory. A leader runs the job as a series of steps, each of
// independent items, and helper threads claim some of the items. The leader never waits for a helper to arrive, but only
// for an item that a helper has begun, so a helper may start late or not at all.

/** Does one item of a step. What it writes must not depend on which thread it runs on. */
export type Perform = (step: number, item: number) => void;

// The words of a team's control block.
const UNCLAIMED = 0;
const UNFINISHED = 1;
const STEP = 2;
/** Helpers take items from the last down and the leader from the first up, so each tends to find its data in its cache. */
const LAST_CLAIMED = 3;

/** In `UNCLAIMED`: the job is over. */
const DISMISSED = -1;
/** In `UNFINISHED`: a helper's item threw. The count stays negative whatever else finishes. */
const FAILED = -(2 ** 30);

/** A thread polls for about a tenth of a millisecond, which covers most gaps between steps, and then sleeps. */
const POLLS = 25_000;

/** A helper that takes this long over an item is taken to have died. */
const TIMEOUT_MILLISECONDS = 30_000;

/** A helper left an item unfinished, so the job's shared memory can no longer be trusted. */
export class HelperFailure extends Error {}

/** Waits while the word at `index` is `value`. Returns false on a timeout. */
function waitWhile(control: Int32Array, index: number, value: number, timeout: number): boolean {
  for (let polls = 0; polls < POLLS; polls++) if (Atomics.load(control, index) !== value) return true;
  return Atomics.wait(control, index, value, timeout) !== "timed-out";
}

function claim(control: Int32Array): boolean {
  for (let left = Atomics.load(control, UNCLAIMED); left > 0; ) {
    const found = Atomics.compareExchange(control, UNCLAIMED, left, left - 1);
    if (found === left) return true;
    left = found;
  }
  return false;
}

/** The leader's side of a team. */
export class Team {
  /** What a helper needs to `follow`. Undefined if the leader works alone. */
  readonly control: Int32Array | undefined;
  private readonly timeout: number;

  constructor(hasHelpers: boolean, timeout: number = TIMEOUT_MILLISECONDS) {
    this.control = hasHelpers ? new Int32Array(new SharedArrayBuffer(16)) : undefined;
    this.timeout = timeout;
  }

  /** Returns once every item of the step is done. */
  run(step: number, items: number, perform: Perform): void {
    const { control } = this;
    if (!control || items < 2) {
      for (let item = 0; item < items; item++) perform(step, item);
      return;
    }
    control[STEP] = step;
    control[UNFINISHED] = control[LAST_CLAIMED] = items;
    Atomics.store(control, UNCLAIMED, items);
    Atomics.notify(control, UNCLAIMED, items - 1);
    let done = 0;
    while (claim(control)) perform(step, done++);
    for (let left = Atomics.sub(control, UNFINISHED, done) - done; left !== 0; left = Atomics.load(control, UNFINISHED))
      if (left < 0 || !waitWhile(control, UNFINISHED, left, this.timeout)) throw new HelperFailure();
  }

  dismiss(): void {
    if (!this.control) return;
    Atomics.store(this.control, UNCLAIMED, DISMISSED);
    Atomics.notify(this.control, UNCLAIMED);
  }
}

/** A helper's side of a team: performs items until the leader dismisses it. */
export function follow(control: Int32Array, perform: Perform): void {
  try {
    while (Atomics.load(control, UNCLAIMED) !== DISMISSED) {
      if (claim(control)) {
        perform(control[STEP], Atomics.sub(control, LAST_CLAIMED, 1) - 1);
        if (Atomics.sub(control, UNFINISHED, 1) === 1) Atomics.notify(control, UNFINISHED);
      } else waitWhile(control, UNCLAIMED, 0, Infinity);
    }
  } catch (error) {
    Atomics.store(control, UNFINISHED, FAILED);
    Atomics.notify(control, UNFINISHED);
    throw error;
  }
}

/** A zeroed typed array, which other threads can use without a copy if it is `shared`. */
export function allocate<Numbers>(
  Type: { new (buffer: ArrayBufferLike): Numbers; readonly BYTES_PER_ELEMENT: number },
  length: number,
  shared: boolean,
): Numbers {
  return new Type(new (shared ? SharedArrayBuffer : ArrayBuffer)(length * Type.BYTES_PER_ELEMENT));
}
