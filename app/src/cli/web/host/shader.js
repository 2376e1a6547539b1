// A shader, and how to dispatch it by its reflection.

import { hold, release } from "./memory.js";
import { product, roundUp, scalarBytes, variant } from "./types.js";

const GROUPS_AN_AXIS = 65535;
const UNIFORM_BYTES = 1 << 17;
const UNIFORM_ALIGNMENT = 256;

/** How the indices of the ranges are dealt to workgroups. */
function launch({ threads, each, width: widest, reducing_groups: most }, counts) {
  const columns = Math.ceil((counts.at(-1) ?? 1) / each[0]);
  const rows = Math.ceil(product(counts.slice(0, -1)) / each[1]);
  const covering = (count) => 2 ** (32 - Math.clz32(Math.min(count, threads) - 1));
  const width = Math.max(Math.min(covering(columns), widest), Math.floor(threads / covering(rows)));
  const tiles = [Math.ceil(columns / width), Math.ceil(rows / Math.max(Math.floor(threads / width), 1))];
  const common = { widthLog2: 31 - Math.clz32(width), tiles };
  if (most) {
    const across = Math.min(tiles[0], most);
    const steps = [across, Math.min(tiles[1], Math.floor(most / across))];
    return { ...common, groups: steps, steps };
  }
  const long = tiles[0] >= tiles[1] ? 0 : 1;
  const layers = Math.ceil(tiles[long] / GROUPS_AN_AXIS);
  const step = Math.ceil(tiles[long] / layers);
  return { ...common, groups: [...tiles.with(long, step), layers], steps: [0, 0].with(long, step) };
}

/** One buffer for the arguments of many dispatches. */
export class Uniforms {
  #used = 0;

  constructor(pool) {
    this.pool = pool;
    this.buffer = pool.device.createBuffer({ size: UNIFORM_BYTES, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  }

  bind(bytes) {
    if (this.#used + bytes.length > UNIFORM_BYTES) {
      this.pool.submit();
      this.#used = 0;
    }
    const offset = this.#used;
    this.#used += roundUp(bytes.length, UNIFORM_ALIGNMENT);
    this.pool.device.queue.writeBuffer(this.buffer, offset, bytes);
    return { buffer: this.buffer, offset, size: bytes.length };
  }
}

export class Shader {
  constructor(number, reflection, layouts, pipelines) {
    Object.assign(this, { number, reflection, layouts, pipelines });
  }

  static async compile(device, number, { wgsl: label, reflection }, code) {
    const entry = (binding, type) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } });
    const storage = reflection.buffers.map((one) => entry(one.binding, one.writable ? "storage" : "read-only-storage"));
    const groups = [];
    groups[reflection.group] = [entry(0, "uniform"), ...storage];
    if (reflection.heap_group !== null) groups[reflection.heap_group] = [entry(0, "read-only-storage")];
    const layouts = Array.from(groups, (entries = []) => device.createBindGroupLayout({ entries }));
    const module = device.createShaderModule({ label, code });
    const error = (await module.getCompilationInfo()).messages.find((message) => message.type === "error");
    if (error) throw new Error(`${label}:${error.lineNum}: ${error.message}`);
    const layout = device.createPipelineLayout({ bindGroupLayouts: layouts });
    const make = (entryPoint) => device.createComputePipelineAsync({ label, layout, compute: { module, entryPoint } });
    const entryPoints = reflection.grid.reducing_groups ? ["main", "finish"] : ["main"];
    return new Shader(number, reflection, layouts, await Promise.all(entryPoints.map(make)));
  }

  /** Each of `call.parameters` is bytes on the host or memory on the device. No range is empty. */
  dispatch({ pool, heaps, reports, uniforms }, call) {
    const { buffers, group, heap_group: heapGroup, grid } = this.reflection;
    const placed = [];
    const memoryFor = ({ content, writable }) => {
      if (content.Arena) return fillArena(pool, content.Arena, call.parameters, writable, placed);
      return content === "Reports" ? reports.memory : call.parameters[content.Parameter];
    };
    const memories = buffers.map(memoryFor).map(hold);
    const dealt = launch(grid, call.counts);
    const own = buffers.map(({ binding }, position) => ({ binding, resource: { buffer: memories[position].buffer } }));
    own.push({ binding: 0, resource: uniforms.bind(this.#arguments(heaps, call, dealt, placed)) });
    const shared = [{ binding: 0, resource: { buffer: heaps.global.buffer } }];
    this.layouts.forEach((layout, number) => {
      const entries = number === group ? own : number === heapGroup ? shared : [];
      pool.pass.setBindGroup(number, pool.device.createBindGroup({ layout, entries }));
    });
    this.pipelines.forEach((pipeline, position) => {
      pool.pass.setPipeline(pipeline);
      pool.pass.dispatchWorkgroups(...(position === 0 ? dealt.groups : [1]));
    });
    placed.forEach(({ arena, offset, memory, writable }) => writable && pool.copy(arena, offset, memory, 0, memory.size));
    memories.forEach(release);
  }

  #arguments(heaps, { parameters, firsts, counts, handles, origin }, dealt, placed) {
    const sources = {
      Plain: (parameter) => parameters[parameter],
      Extent: ([parameter, axis]) => parameters[parameter].shape[axis],
      // This host stores every texel as four floats.
      Unorm: () => 0,
      Start: (parameter) => placed[parameter].offset / 16,
      FirstHandle: (parameter) => handles[parameter],
      Tag: (type) => heaps.tag(type),
      First: (range) => firsts[range],
      Count: (range) => counts[range],
      WidthLog2: () => dealt.widthLog2,
      Tiles: (axis) => dealt.tiles[axis],
      Step: (axis) => dealt.steps[axis],
      Shader: () => this.number,
      Origin: () => origin,
      Two: () => 2,
    };
    const bytes = new Uint8Array(this.reflection.argument_bytes);
    for (const { offset, source } of this.reflection.arguments) {
      const [kind, content] = variant(source);
      const value = sources[kind](content);
      bytes.set(kind === "Plain" ? value : scalarBytes("U32", value), offset);
    }
    return bytes;
  }
}

/** Copies some of the parameters into one buffer, and notes in `placed` where each has gone. */
function fillArena(pool, members, parameters, writable, placed) {
  const arena = pool.allocate({ size: members.reduce((sum, member) => sum + parameters[member].buffer.size, 0) });
  let offset = 0;
  for (const member of members) {
    const memory = parameters[member];
    pool.copy(memory, 0, arena, offset, memory.size);
    placed[member] = { arena, offset, memory, writable };
    offset += memory.buffer.size;
  }
  return arena;
}
