// The page of an export: a control for each plain input, the picture, and the plain outputs.

import { Picture, isPicture } from "./picture.js";
import { Graph } from "./weft.js";

const [canvas, controls, readings, message, play, reset] =
  ["canvas", "#controls", "#readings", "#message", "#play", "#reset"].map((selector) => document.querySelector(selector));
const pointer = { mouse: [0, 0], pressed: false };
/** What the user has asked for. It is done between frames, and then one more frame runs. */
const requests = [];
let isPlaying = true;

const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

const shown = (value) => JSON.stringify(value, (_, part) => {
  if (typeof part === "bigint") return String(part);
  if (typeof part !== "number" || Number.isInteger(part)) return part;
  return Number.isFinite(part) ? Number(part.toPrecision(6)) : String(part);
}).replaceAll('"', "");

function scalarControl(name, type, range, value, change) {
  const reading = make("output", { value: range && value !== undefined ? shown(value) : "" });
  const step = type.Scalar?.[0] === "F" ? "any" : 1;
  let field = make("input", range ? { type: "range", min: range[0], max: range[1], step } : { type: "number", step });
  if (type.Enum) field = make("select", {}, ...type.Enum.variants.map(([text, value]) => make("option", { value }, text)));
  if (type.Scalar === "Bool") field = make("input", { type: "checkbox", checked: value });
  field.value = field.type === "number" && value !== undefined ? shown(value) : value;
  field.oninput = () => {
    if (field.value === "" || !field.validity.valid) return;
    const now = field.type === "checkbox" ? field.checked : Number(field.value);
    if (range) reading.value = shown(now);
    change(now);
  };
  return make("label", {}, make("span", {}, name), reading, field);
}

/** The controls for a value of a plain type. `change` gets the whole value. */
function controlsFor(name, type, range, value, change) {
  if (type.Scalar || type.Enum) return [scalarControl(name, type, range, value, change)];
  const components = Array.from({ length: type.Vector?.[1] ?? 0 }, (_, k) => [k, "xyzw"[k], { Scalar: type.Vector[0] }]);
  const parts = type.Struct?.fields.map((field) => [field.name, field.name, field.ty]) ?? components;
  const whole = value ?? {};
  return parts.flatMap(([key, label, part]) =>
    controlsFor(`${name}.${label}`, part, range, whole[key], (now) => change(Object.assign(whole, { [key]: now }))));
}

function follow(event) {
  const box = canvas.getBoundingClientRect();
  pointer.mouse = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  pointer.pressed = event.buttons !== 0;
}

function setPlaying(playing) {
  isPlaying = playing;
  play.textContent = playing ? "Pause" : "Play";
}

async function showFrame(graph, picture) {
  requests.splice(0).forEach((request) => request());
  await graph.run(pointer);
  const image = graph.outputs.find((output) => isPicture(output.ty));
  if (image) picture.draw(graph.view(image.name));
  canvas.hidden = !image;
  canvas.style.setProperty("--aspect", canvas.width / canvas.height);
  const line = async ({ name }) => `${name} = ${shown(await graph.read(name))}`;
  const lines = await Promise.all(graph.outputs.filter((output) => output.ty.Plain).map(line));
  [readings.textContent, message.textContent] = [lines.join("\n"), ""];
}

function showFailure(error) {
  message.textContent = error.message;
  setPlaying(false);
}

async function main() {
  message.textContent = "Compiling the shaders…";
  const graph = await Graph.load("./");
  const picture = new Picture(graph.device, canvas);
  for (const { name, ty, range } of graph.inputs.filter((input) => input.ty.Plain)) {
    const change = (value) => requests.push(() => graph.set(name, value));
    controls.append(...controlsFor(name, ty.Plain, range, graph.get(name), change));
  }
  ["pointerdown", "pointermove", "pointerup", "pointerleave"].forEach((kind) => canvas.addEventListener(kind, follow));
  play.onclick = () => setPlaying(!isPlaying);
  reset.onclick = () => requests.push(() => graph.reset());
  play.hidden = reset.hidden = !graph.isAnimated;
  for (reset.onclick(); ; await new Promise(requestAnimationFrame)) {
    if (requests.length > 0 || (isPlaying && graph.isAnimated)) await showFrame(graph, picture).catch(showFailure);
  }
}

main().catch(showFailure);
