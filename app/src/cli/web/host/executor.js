// Runs a plan's steps. A slot holds bytes on the host or memory on the device, and a writer copies
// memory only if someone else still holds it.

import { Agenda, lastUses, used } from "./agenda.js";
import { assemble, evaluate } from "./formula.js";
import { Memory, hold, release } from "./memory.js";
import { Fault, wording } from "./reports.js";
import { encode, product, readScalar, scalarBytes, sizeOf, variant } from "./types.js";

const MOST_ELEMENTS = 2 ** 31 - 1;

export class Executor {
  /** A value for each leaf of the inputs. */
  inputs = [];
  values = [];
  #shapes = [];
  #states = [];
  #changedInputs = new Set();
  #lifetimes = new Map();
  #frame;

  /** `gpu` has the pool, heaps, reports, uniforms and shaders, and `finish`, which waits for the device. */
  constructor(gpu, plan, checked) {
    Object.assign(this, { gpu, plan, checked, agenda: new Agenda(plan) });
  }

  setInput(leaf, value) {
    release(this.inputs[leaf]);
    this.inputs[leaf] = hold(value);
    this.#changedInputs.add(leaf);
  }

  reset() {
    [...this.values.splice(0), ...this.#states.splice(0)].forEach(release);
    this.agenda.forget();
  }

  async run(frame) {
    const { stale, steps } = this.agenda.next(this.#changedInputs, this.#states);
    this.#changedInputs.clear();
    this.#frame = frame;
    this.#drop(stale);
    this.gpu.heaps.startFrame();
    await this.#steps(steps, lastUses(steps, [], (slot) => this.agenda.kept.has(slot)));
    this.#states.forEach(release);
    this.#states = this.plan.states.map((state) => hold(this.values[state.next]));
  }

  async #steps(steps, dying) {
    for (const [position, step] of steps.entries()) {
      const [kind, op] = variant(step.op);
      await this.#operations[kind](op, step, dying[position]);
      this.#drop(dying[position]);
    }
  }

  /** Runs a region, and hands its results to the slots `to`. */
  async #region(region, given, to) {
    if (!this.#lifetimes.has(region)) {
      const own = new Set([...given, ...region.steps.flatMap((step) => step.results)]);
      const dying = lastUses(region.steps, given, (slot) => region.results.includes(slot));
      this.#lifetimes.set(region, { dying, exit: region.results.filter((slot) => own.has(slot)) });
    }
    const { dying, exit } = this.#lifetimes.get(region);
    await this.#steps(region.steps, dying);
    this.#handOn(region.results, exit, to);
  }

  #set(slot, value) {
    hold(value);
    release(this.values[slot]);
    this.values[slot] = value;
    this.#shapes[slot] = value?.shape;
  }

  /** Plain values on the host stay, as formulas and counts may read them at any time. */
  #drop(slots) {
    for (const slot of slots) {
      if (!(this.values[slot] instanceof Memory)) continue;
      release(this.values[slot]);
      this.values[slot] = undefined;
    }
  }

  #handOn(from, dropped, to) {
    const moved = from.map((slot) => [hold(this.values[slot]), this.#shapes[slot]]);
    this.#drop(dropped);
    moved.forEach(([value, shape], position) => {
      this.#set(to[position], value);
      this.#shapes[to[position]] = shape;
      release(value);
    });
  }

  /** Brings a value to the slot's home. */
  async #put(slot, value) {
    const { ty: type, home } = this.plan.slots[slot];
    if (value instanceof Memory === (home === "Device")) return this.#set(slot, value);
    if (home === "Device") return this.#set(slot, this.gpu.pool.upload({ type, size: value.length }, value));
    const [bytes] = await Promise.all([this.gpu.pool.download(value), this.gpu.finish()]);
    this.#set(slot, bytes);
  }

  #count(count) {
    if (count.Extent) return this.#shapes[count.Extent[0]][count.Extent[1]];
    return count.Constant ?? readScalar("I32", this.values[count.Slot]);
  }

  #operations = {
    Input: (leaf, { results: [result] }) => {
      if (!this.inputs[leaf]) throw new Error(`the input \`${this.plan.slots[result].name}\` has no value`);
      return this.#put(result, this.inputs[leaf]);
    },
    Constant: (bytes, { results }) => this.#set(results[0], Uint8Array.from(bytes)),
    Frame: (member, { results: [result] }) => {
      const name = member.toLowerCase();
      this.#set(result, encode(this.plan.slots[result].ty.Plain, this.#frame[name], name));
    },
    Recall: async ({ state, init }, { results }) => {
      // Letting go of it lets this frame write it in place.
      await this.#put(results[0], this.#states[state] ?? this.values[init]);
      release(this.#states[state]);
      this.#states[state] = undefined;
    },
    Compute: (formula, step) => this.#compute(formula, step),
    Upload: (slot, { results }) => this.#put(results[0], this.values[slot]),
    Download: (slot, { results }) => this.#put(results[0], this.values[slot]),
    Forward: ({ value }, { results }) => this.#handOn([value], [], results),
    Allocate: (allocate, step) => this.#allocate(allocate, step),
    Gather: (items, { results: [result] }) =>
      this.#set(result, this.gpu.heaps.gather(this.plan.slots[result].ty, items.map((item) => this.values[item]))),
    Publish: (slot, { results }) => this.#set(results[0], scalarBytes("U32", this.gpu.heaps.publish(this.values[slot]))),
    Dispatch: (dispatch, step, dying) => this.#dispatch(dispatch, step, dying),
    Repeat: (repeat, step, dying) => this.#repeat(repeat, step, dying),
    Branch: ({ condition, then, otherwise }, { results }) =>
      this.#region(this.values[condition][0] ? then : otherwise, [], results),
  };

  #compute(formula, { results, origin }) {
    const terms = evaluate(formula, this.values, this.#shapes);
    const failed = this.checked && formula.checks?.find((check) => terms[check.faults_if]);
    if (failed) {
      const text = wording(failed.site, (position, size) => assemble(failed.values[position], terms, size));
      throw new Fault(text, this.plan.origins[origin + failed.stage], failed.site.excerpt);
    }
    results.forEach((slot, position) => {
      this.#set(slot, assemble(formula.results[position], terms, sizeOf(this.plan.slots[slot].ty, [])));
    });
  }

  #allocate({ shape: counts, contents, excerpt }, { results: [result], origin }) {
    const { name, ty: type } = this.plan.slots[result];
    const shape = counts.map((count) => this.#count(count));
    if (shape.some((length) => length < 0) || product(shape) > MOST_ELEMENTS) {
      throw new Fault(`\`${name}\` cannot have the shape [${shape.join(", ")}]`, this.plan.origins[origin], excerpt);
    }
    if (contents !== "Unused") this.#set(result, this.gpu.pool.allocate({ type, shape, size: sizeOf(type, shape) }));
    if (contents === "Zeroed") this.gpu.pool.encoder.clearBuffer(this.values[result].buffer);
    this.#shapes[result] = shape;
  }

  #dispatch({ shader, ranges, arguments: all }, { results, origin }, dying) {
    const firsts = ranges.map(([first]) => this.#count(first));
    const counts = ranges.map(([, end], position) => Math.max(this.#count(end) - firsts[position], 0));
    if (product(counts) > MOST_ELEMENTS) {
      throw new Fault(`a parallel loop has more than ${MOST_ELEMENTS} indices`, this.plan.origins[origin]);
    }
    const handles = all.map(({ slot, published }) => published && this.gpu.heaps.publish(this.values[slot]));
    const written = all.filter(({ access }) => access !== "Read");
    const isRead = (slot) => all.some((one) => one.slot === slot && one.access === "Read");
    this.#handOn(written.map(({ slot }) => slot), dying.filter((slot) => !isRead(slot)), results);
    if (counts.includes(0)) return;
    for (const result of results) {
      if (this.values[result].holders > 1) this.#set(result, this.gpu.pool.duplicate(this.values[result]));
    }
    const parameters = all.map((one) => this.values[results[written.indexOf(one)] ?? one.slot]);
    this.gpu.shaders[shader].dispatch(this.gpu, { parameters, firsts, counts, handles, origin });
  }

  async #repeat({ count, index, carried, inits, body, until }, { results }, dying) {
    const inBody = new Set([...body.steps.flatMap(used), ...body.results]);
    this.#handOn(inits, dying.filter((slot) => !inBody.has(slot)), carried);
    for (let pass = 0, passes = this.#count(count); pass < passes; pass++) {
      this.#set(index, scalarBytes("I32", pass));
      const wasDone = carried.includes(until) && this.values[until][0];
      await this.#region(body, carried, carried);
      if (carried.includes(until) ? wasDone : this.values[until]?.[0]) break;
    }
    this.#handOn(carried, carried, results);
  }
}
