// The plain values that the host works out. A term is a scalar's bits, as a BigInt.

import { bitsIn, bytesOf, readScalar, scalarBytes, variant } from "./types.js";

const isFloat = (scalar) => scalar[0] === "F";
const bitBytes = (bits) => bytesOf(BigUint64Array.of(bits));

function readBits(scalar, bytes, at = 0) {
  const bits = BigInt(readScalar(`U${bitsIn(scalar)}`, bytes, at));
  return scalar === "Bool" ? BigInt(bits !== 0n) : bits;
}

/** A float as a Number, and anything else as a BigInt. */
function numberOf(scalar, bits) {
  const number = readScalar(scalar, bitBytes(bits));
  return isFloat(scalar) ? number : BigInt(number);
}

function bitsOf(scalar, number) {
  if (typeof number === "boolean") return BigInt(number);
  return isFloat(scalar) ? readBits(scalar, scalarBytes(scalar, number)) : BigInt.asUintN(bitsIn(scalar), BigInt(number));
}

const isNegative = (a) => a < 0 || Object.is(a, -0);
const withSignOf = (sign, size) => (isNegative(sign) ? -size : size);
const round = (a) => withSignOf(a, Math.round(Math.abs(a)));

const ANY = {
  Neg: (a) => -a, Add: (a, b) => a + b, Sub: (a, b) => a - b, Mul: (a, b) => a * b,
  Eq: (a, b) => a === b, Ne: (a, b) => a !== b, Lt: (a, b) => a < b, Le: (a, b) => a <= b,
  Gt: (a, b) => a > b, Ge: (a, b) => a >= b,
  Min: (a, b) => (a < b || Number.isNaN(b) ? a : b), Max: (a, b) => (a > b || Number.isNaN(b) ? a : b),
};

/** The others are the functions of `Math` with the same names. */
const FLOAT = {
  Div: (a, b) => a / b, Rem: (a, b) => a % b, MulAdd: (a, b, c) => a * b + c,
  Round: round, RoundTiesEven: (a) => (Math.abs(a % 1) === 0.5 ? 2 * round(a / 2) : round(a)),
  InverseSqrt: (a) => 1 / Math.sqrt(a), CopySign: (a, b) => withSignOf(b, Math.abs(a)),
  IsNan: Number.isNaN, IsInfinite: (a) => Math.abs(a) === Infinity, Exp2: (a) => 2 ** a, Ln: Math.log,
};

const abs = (a) => (a < 0n ? -a : a);
const remEuclid = (a, b) => b && ((a % b) + abs(b)) % abs(b);
const digits = (a, width) => [...BigInt.asUintN(width, a).toString(2).padStart(width, "0")];

const INTEGER = {
  Div: (a, b) => b && a / b, Rem: (a, b) => b && a % b, Abs: abs,
  DivEuclid: (a, b) => b && (a - remEuclid(a, b)) / b, RemEuclid: remEuclid,
  And: (a, b) => a & b, Or: (a, b) => a | b, Xor: (a, b) => a ^ b, Not: (a) => ~a,
  Shl: (a, b, width) => a << (b & BigInt(width - 1)), Shr: (a, b, width) => a >> (b & BigInt(width - 1)),
  CountOnes: (a, width) => digits(a, width).filter((digit) => digit === "1").length,
  LeadingZeros: (a, width) => [...digits(a, width), "1"].indexOf("1"),
  TrailingZeros: (a, width) => width - 1 - digits(a, width).lastIndexOf("1"),
  ReverseBits: (a, width) => BigInt(`0b${digits(a, width).reverse().join("")}`),
};

function apply(name, scalar, operands) {
  if (name === "Select") return operands[0] ? operands[1] : operands[2];
  if (name === "Not" && scalar === "Bool") return operands[0] ^ 1n;
  const numbers = operands.map((bits) => numberOf(scalar, bits));
  if (isFloat(scalar)) return bitsOf(scalar, (ANY[name] ?? FLOAT[name] ?? Math[name.toLowerCase()])(...numbers));
  return bitsOf(scalar, (ANY[name] ?? INTEGER[name])(...numbers, bitsIn(scalar)));
}

/** Rust's `as`: a float saturates, and an integer wraps. */
function convert(from, to, bits) {
  const number = numberOf(from, bits);
  if (to === "Bool") return BigInt(Number(number) !== 0);
  if (isFloat(to) || !isFloat(from)) return bitsOf(to, number);
  const count = 1n << BigInt(bitsIn(to));
  const least = to[0] === "I" ? -count / 2n : 0n;
  const most = least + count - 1n;
  return bitsOf(to, number <= least ? least : number >= most ? most : Math.trunc(number || 0));
}

/** The bits of each term, given the values and the shapes of the slots. */
export function evaluate(formula, values, shapes) {
  const terms = [];
  const kinds = {
    Bits: BigInt,
    Read: ({ slot, offset, scalar }) => readBits(scalar, values[slot], offset),
    Extent: ([slot, axis]) => BigInt(shapes[slot][axis]),
    Apply: ([name, scalar, operands]) => apply(name, scalar, operands.map((operand) => terms[operand])),
    Convert: ({ from, to, value }) => convert(from, to, terms[value]),
  };
  for (const [kind, content] of formula.terms.map(variant)) terms.push(kinds[kind](content));
  return terms;
}

/** The bytes of a value that is made of terms. */
export function assemble(pieces, terms, size) {
  const bytes = new Uint8Array(size);
  for (const { offset, scalar, term } of pieces) bytes.set(bitBytes(terms[term]).subarray(0, bitsIn(scalar) / 8), offset);
  return bytes;
}
