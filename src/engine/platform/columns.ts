// Off-heap tables for millions of rows, at a few bytes a row.

type NumericArray = Uint8Array | Int32Array | Float64Array;
type NumericArrayType = new (length: number) => NumericArray;

/** A typed array that grows on assignment. An unassigned index reads as 0. */
export class Column {
  #values: NumericArray;
  readonly #ArrayType: NumericArrayType;

  constructor(ArrayType: NumericArrayType = Int32Array) {
    this.#ArrayType = ArrayType;
    this.#values = new ArrayType(64);
  }

  get(index: number): number {
    return this.#values[index] ?? 0;
  }

  set(index: number, value: number): void {
    if (index >= this.#values.length) {
      const grown = new this.#ArrayType(index * 2);
      grown.set(this.#values);
      this.#values = grown;
    }
    this.#values[index] = value;
  }
}

/** Numbers distinct strings from 1 on. It stores a 64-bit hash of each string instead of the string. */
export class KeyTable {
  size = 0;
  readonly #lowHashes = new Column();
  readonly #highHashes = new Column();
  #slots = new Int32Array(128);

  intern(text: string): number {
    let low = 0xdeadbeef;
    let high = 0x41c6ce57;
    for (let index = 0; index < text.length; index += 1) {
      const code = text.charCodeAt(index);
      low = Math.imul(low ^ code, 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul(high ^ code, 0x5f356495);
      high ^= high >>> 13;
    }
    const slot = this.#findSlot(low, high);
    const existing = this.#slots[slot];
    if (existing) return existing;
    const key = ++this.size;
    this.#lowHashes.set(key, low);
    this.#highHashes.set(key, high);
    this.#slots[slot] = key;
    if (this.size > this.#slots.length * 0.7) this.#rehash();
    return key;
  }

  #findSlot(low: number, high: number): number {
    const mask = this.#slots.length - 1;
    for (let slot = low & mask; ; slot = (slot + 1) & mask) {
      const key = this.#slots[slot];
      if (!key || (this.#lowHashes.get(key) === low && this.#highHashes.get(key) === high)) return slot;
    }
  }

  #rehash(): void {
    this.#slots = new Int32Array(this.#slots.length * 2);
    for (let key = 1; key <= this.size; key += 1) {
      this.#slots[this.#findSlot(this.#lowHashes.get(key), this.#highHashes.get(key))] = key;
    }
  }
}
