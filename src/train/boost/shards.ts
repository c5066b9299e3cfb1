// Cuts a round's rows into shards. Blocks of rows go to the shards in turn, so that even in a sorted table a node has
// about as many rows in each.

/** The rows that softmax and gradients are computed for at once. */
export const BLOCK_ROWS = 512;

/** Past two shards, the fewest rows in each. A shard's gradients should fit the processor's cache. */
const ROWS_PER_SHARD = 16_384;
const MIN_ROWS_TO_SHARD = 2000;
export const MAX_SHARDS = 8;

/** With one output, a power of two, so that the usual numbers of threads divide it. */
export function countShards(rows: number, outputs: number): number {
  if (outputs > 1 || rows < MIN_ROWS_TO_SHARD) return 1;
  let shards = 2;
  while (shards < MAX_SHARDS && 2 * shards * ROWS_PER_SHARD <= rows) shards *= 2;
  return shards;
}

/** The start and end of each shard's range, when there are so many `rows` in all. */
export function findShardBounds(rows: number, shards: number): number[] {
  const sizes = new Array<number>(shards).fill(0);
  for (let start = 0; start < rows; start += BLOCK_ROWS)
    sizes[(start / BLOCK_ROWS) % shards] += Math.min(BLOCK_ROWS, rows - start);
  const bounds: number[] = [];
  for (const size of sizes) {
    const start = bounds.at(-1) ?? 0;
    bounds.push(start, start + size);
  }
  return bounds;
}

/** Copies `positions` to the start of `sample`, shard after shard. */
export function arrangeInShards(positions: Int32Array, shards: number, sample: Int32Array): void {
  for (let shard = 0, at = 0; shard < shards; shard++) {
    for (let start = shard * BLOCK_ROWS; start < positions.length; start += shards * BLOCK_ROWS) {
      const block = positions.subarray(start, start + BLOCK_ROWS);
      sample.set(block, at);
      at += block.length;
    }
  }
}
