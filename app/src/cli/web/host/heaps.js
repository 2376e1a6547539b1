// Heaps, which are a table of entries followed by the items, and the global heap that handles point into.

import { hold, release } from "./memory.js";
import { bytesOf, roundUp } from "./types.js";

const ENTRY_BYTES = 32;

export class Heaps {
  #pool;
  #tags = new Map();
  /** The first handle of each published value. */
  #handles = new Map();
  #used = ENTRY_BYTES;

  constructor(pool, itemTypes) {
    this.#pool = pool;
    itemTypes.forEach((type) => this.tag(type));
    this.global = hold(pool.allocate({ size: ENTRY_BYTES }));
    pool.encoder.clearBuffer(this.global.buffer);
  }

  /** The number that stands for a type in tables. */
  tag(type) {
    const key = JSON.stringify(type);
    if (!this.#tags.has(key)) this.#tags.set(key, this.#tags.size + 1);
    return this.#tags.get(key);
  }

  /** A heap of items on the host, each with its type, shape and bytes. */
  upload(type, items) {
    const { description, table } = this.#arrange(type, items.map((item) => ({ ...item, size: item.bytes.length })));
    const bytes = new Uint8Array(description.size);
    bytes.set(bytesOf(table));
    description.items.forEach(({ offset }, position) => bytes.set(items[position].bytes, offset));
    return this.#pool.upload(description, bytes);
  }

  /** A heap of copies of values on the device. Those that are heaps are spliced in. */
  gather(type, memories) {
    const itemsOf = (memory) => (memory.items ?? [{ ...memory, offset: 0 }]).map((item) => ({ ...item, memory }));
    const sources = memories.flatMap(itemsOf);
    const { description, table } = this.#arrange(type, sources);
    const heap = this.#pool.upload(description, table);
    sources.forEach(({ memory, offset, size }, position) => this.#pool.copy(memory, offset, heap, heap.items[position].offset, size));
    return heap;
  }

  #arrange(type, given) {
    const table = new Uint32Array((given.length * ENTRY_BYTES) / 4);
    let end = table.byteLength;
    const items = given.map(({ type, shape, size }, position) => {
      const [entry, offset] = [position * ENTRY_BYTES, end];
      table.set([(offset - entry) / 16, this.tag(type), 0, 0, ...shape], entry / 4);
      end += roundUp(size, 16);
      return { type, shape, size, offset };
    });
    return { table, description: { type, shape: [items.length], size: end, items } };
  }

  /** Copies a value into the global heap, and returns the handle of its first item. */
  publish(memory) {
    if (!this.#handles.has(memory)) {
      const heap = hold(memory.items ? memory : this.gather("MixedHeap", [memory]));
      const start = this.#used;
      this.#used += roundUp(heap.size, ENTRY_BYTES);
      if (this.#used > this.global.size) {
        const larger = hold(this.#pool.allocate({ size: this.#used + start }));
        this.#pool.copy(this.global, 0, larger, 0, start);
        release(this.global);
        this.global = larger;
      }
      this.#pool.copy(heap, 0, this.global, start, heap.size);
      release(heap);
      this.#handles.set(hold(memory), start / ENTRY_BYTES);
    }
    return this.#handles.get(memory);
  }

  /** Handles last one frame, but the global heap is filled afresh only if it holds something that has gone. */
  startFrame() {
    const published = [...this.#handles.keys()];
    if (published.some((memory) => memory.holders === 1)) {
      published.forEach(release);
      this.#handles.clear();
      this.#used = ENTRY_BYTES;
    }
  }
}
