/** No heap, or an empty one. */
export const EMPTY = -1;

/** Skew heaps over numbered entries, greatest key first. A heap is named by its top entry, and two can be joined. */
export class Heaps {
  readonly keys: number[] = [];
  private readonly lefts: number[] = [];
  private readonly rights: number[] = [];

  /** A heap of one new entry. Entries are numbered from 0, and the earlier of two with the same key comes first. */
  add(key: number): number {
    this.lefts.push(EMPTY);
    this.rights.push(EMPTY);
    return this.keys.push(key) - 1;
  }

  private precedes(a: number, b: number): boolean {
    return this.keys[a] > this.keys[b] || (this.keys[a] === this.keys[b] && a < b);
  }

  join(first: number, second: number): number {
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
  rest(top: number): number {
    return this.join(this.lefts[top], this.rights[top]);
  }
}
