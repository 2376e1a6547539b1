// Types as `graph.json` spells them, and plain data as JavaScript values.

const ARRAYS = {
  Bool: Uint8Array, I8: Int8Array, U8: Uint8Array, I16: Int16Array, U16: Uint16Array, I32: Int32Array,
  U32: Uint32Array, I64: BigInt64Array, U64: BigUint64Array, F16: globalThis.Float16Array, F32: Float32Array,
  F64: Float64Array,
};

/** The name and content of an enum's variant. */
export const variant = (one) => (typeof one === "string" ? [one] : Object.entries(one)[0]);

export const roundUp = (count, unit) => Math.ceil(count / unit) * unit;

export const product = (counts) => counts.reduce((all, count) => all * count, 1);

export const bitsIn = (scalar) => (scalar === "Bool" ? 8 : Number(scalar.slice(1)));

export const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

export const readScalar = (scalar, bytes, at = 0) =>
  new ARRAYS[scalar](bytes.slice(at, at + bitsIn(scalar) / 8).buffer)[0];

export const scalarBytes = (scalar, number) =>
  bytesOf(ARRAYS[scalar].of(/^[IU]64/.test(scalar) ? BigInt(number) : Number(number)));

/** The size and alignment of a plain type, with either its scalar or its parts. A matrix's parts are its rows. */
export function layout(type) {
  const [kind, content] = variant(type);
  const repeated = (item, count) => record(Array(count).fill(item));
  switch (kind) {
    case "Scalar": return { size: bitsIn(content) / 8, align: bitsIn(content) / 8, scalar: content };
    case "Enum": return layout({ Scalar: "I32" });
    case "Vector": return repeated({ Scalar: content[0] }, content[1]);
    case "Matrix": return repeated({ Vector: ["F32", content] }, content);
    case "Array": return repeated(...content);
    case "Tuple": return record(content);
    case "Option": return record([{ Scalar: "Bool" }, content], ["some", "value"]);
    case "Struct": return record(content.fields.map((field) => field.ty), content.fields.map((field) => field.name));
    default: return layout({ Scalar: "U32" });
  }
}

function record(types, names) {
  let [end, align] = [0, 1];
  const parts = types.map(layout).map((part, position) => {
    const offset = roundUp(end, part.align);
    [end, align] = [offset + part.size, Math.max(align, part.align)];
    return { ...part, offset, key: names?.[position] ?? position };
  });
  return { size: roundUp(end, align), align, parts, isNamed: names !== undefined };
}

const scalarsOf = (shape) => (shape.scalar ? [shape.scalar] : shape.parts.flatMap(scalarsOf));

/** A number, a boolean, or an array or object of them. */
export function decode(type, bytes) {
  const read = (shape, at) => {
    if (shape.scalar) return shape.scalar === "Bool" ? bytes[at] !== 0 : readScalar(shape.scalar, bytes, at);
    const parts = shape.parts.map((part) => [part.key, read(part, at + part.offset)]);
    return shape.isNamed ? Object.fromEntries(parts) : parts.map(([, value]) => value);
  };
  return read(layout(type), 0);
}

export function encode(type, value, name) {
  const whole = layout(type);
  const bytes = new Uint8Array(whole.size);
  const write = (shape, at, given, path) => {
    shape.parts?.forEach((part) => write(part, at + part.offset, given?.[part.key], `${path}.${part.key}`));
    if (!shape.scalar) return;
    const isNumber = ["number", "bigint", "boolean"].includes(typeof given);
    if (isNumber) bytes.set(scalarBytes(shape.scalar, given), at);
    const isKept = shape.scalar[0] === "F" || readScalar(shape.scalar, bytes, at) == given;
    if (!isNumber || !isKept) throw new Error(`\`${path}\` takes \`${shape.scalar.toLowerCase()}\`, not ${given}`);
  };
  write(whole, 0, value, name);
  return bytes;
}

/** The type of an element of plain data, an array or a texture. */
export const elementOf = (wire) => wire.Plain ?? wire.Array?.element ?? { Vector: ["F32", 4] };

export const axesOf = (wire) => (wire.Array ?? wire.Texture)?.axes ?? 0;

export const isHeap = (wire) => wire === "MixedHeap" || wire.Heap !== undefined;

export const sizeOf = (wire, shape) => product(shape) * layout(elementOf(wire)).size;

/** The typed array for the numbers of these elements: bytes, if they are of several kinds. */
export function arrayFor(wire) {
  const scalars = new Set(scalarsOf(layout(elementOf(wire))));
  return scalars.size === 1 ? ARRAYS[[...scalars][0]] : Uint8Array;
}

/** All that is not a pack in a port, with paths such as `scene.view.far`. */
export const leavesOf = ({ name, ty }) =>
  ty.Pack?.members.flatMap((member) => leavesOf({ name: `${name}.${member.name}`, ty: member.ty })) ?? [{ name, ty }];
