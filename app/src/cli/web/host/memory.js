// Device memory, and the commands that are waiting to be submitted.

import { bytesOf, roundUp } from "./types.js";

/** A value on the device. It returns to the pool when its last holder lets go. */
export class Memory {
  holders = 0;

  /** A heap has `items`, each with its type, shape, offset and size. */
  constructor(pool, buffer, { type, shape = [], size, items }) {
    Object.assign(this, { pool, buffer, type, shape, size, items });
  }
}

export function hold(value) {
  if (value instanceof Memory) value.holders += 1;
  return value;
}

export function release(value) {
  if (value instanceof Memory && --value.holders === 0) value.pool.recycle(value.buffer);
}

export class Pool {
  #encoder;
  #pass;
  /** Free buffers by size: those of this frame, and those that the last one left. */
  #free = [new Map(), new Map()];

  constructor(device) {
    this.device = device;
  }

  /** For commands other than dispatches. */
  get encoder() {
    this.#pass?.end();
    this.#pass = undefined;
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  get pass() {
    return (this.#pass ??= this.encoder.beginComputePass());
  }

  submit() {
    if (this.#encoder) this.device.queue.submit([this.encoder.finish()]);
    this.#encoder = undefined;
  }

  /** Its content is whatever the buffer last held. */
  allocate(description) {
    const size = roundUp(Math.max(description.size, 1), 16);
    const limit = this.device.limits.maxStorageBufferBindingSize;
    if (size > limit) throw new Error(`a value of ${size} bytes is past this device's limit of ${limit}`);
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const used = this.#free[0].get(size)?.pop() ?? this.#free[1].get(size)?.pop();
    return new Memory(this, used ?? this.device.createBuffer({ size, usage }), description);
  }

  recycle(buffer) {
    const [free] = this.#free;
    if (!free.has(buffer.size)) free.set(buffer.size, []);
    free.get(buffer.size).push(buffer);
  }

  /** Destroys the buffers that a whole frame did not need. */
  trim() {
    this.submit();
    for (const buffer of [...this.#free[1].values()].flat()) buffer.destroy();
    this.#free = [new Map(), this.#free[0]];
  }

  /** Puts `data` at the start of new memory. */
  upload(description, data) {
    const memory = this.allocate(description);
    const padded = new Uint8Array(roundUp(data.byteLength, 4));
    padded.set(bytesOf(data));
    // A write overtakes commands that are not yet submitted, and they may use this buffer.
    this.submit();
    this.device.queue.writeBuffer(memory.buffer, 0, padded);
    return memory;
  }

  copy(from, fromOffset, to, toOffset, size) {
    if (size > 0) this.encoder.copyBufferToBuffer(from.buffer, fromOffset, to.buffer, toOffset, roundUp(size, 4));
  }

  duplicate(memory) {
    const copy = this.allocate(memory);
    this.copy(memory, 0, copy, 0, memory.size);
    return copy;
  }

  async download(memory, offset = 0, size = memory.size) {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const buffer = this.device.createBuffer({ size: roundUp(size, 4), usage });
    this.copy(memory, offset, { buffer }, 0, size);
    this.submit();
    await buffer.mapAsync(GPUMapMode.READ);
    const bytes = new Uint8Array(buffer.getMappedRange().slice(0, size));
    buffer.destroy();
    return bytes;
  }
}
