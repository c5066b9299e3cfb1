// Skew heaps: mergeable priority queues, for best-first growth and cost-complexity pruning.

/** No heap, or an empty one. */
export const EMPTY = -1;

/** Max-heaps over numbered entries. A heap is identified by its top entry. */
export class SkewHeaps {
  readonly keys: number[] = [];
  private readonly lefts: number[] = [];
  private readonly rights: number[] = [];

  /** A heap of one new entry. Entries are numbered from 0, and of two with equal keys the earlier comes first. */
  add(key: number): number {
    this.lefts.push(EMPTY);
    this.rights.push(EMPTY);
    return this.keys.push(key) - 1;
  }

  private precedes(a: number, b: number): boolean {
    return this.keys[a] > this.keys[b] || (this.keys[a] === this.keys[b] && a < b);
  }

  merge(first: number, second: number): number {
    if (first === EMPTY || second === EMPTY) return first === EMPTY ? second : first;
    const { lefts, rights } = this;
    const top = this.precedes(first, second) ? first : second;
    let other = top === first ? second : first;
    for (let parent = top; other !== EMPTY; ) {
      const right = rights[parent];
      const next = right !== EMPTY && this.precedes(right, other) ? right : other;
      if (next === other) other = right;
      rights[parent] = lefts[parent];
      lefts[parent] = next;
      parent = next;
    }
    return top;
  }

  /** The heap without its top entry. */
  pop(top: number): number {
    return this.merge(this.lefts[top], this.rights[top]);
  }
}
