// Interning: a flat list of numbers in which each distinct record is stored once.

export class Records {
  readonly items: number[] = [];
  private readonly starts = new Map<string, number>();

  /** Where `record` starts in `items`. */
  place(record: readonly number[]): number {
    const key = record.join();
    const start = this.starts.get(key) ?? this.items.length;
    if (start === this.items.length) for (const item of record) this.items.push(item);
    this.starts.set(key, start);
    return start;
  }
}
