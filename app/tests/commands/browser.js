// What the tests do inside the browser.

async function runOne({ folder, frames = 1, set = {}, later = {} }) {
  const { Graph } = await import(`./${folder}/weft/weft.js`);
  const graph = await Graph.load(`${folder}/`);
  const [prints, outputs] = [[], {}];
  graph.print = (line) => prints.push(line);
  const give = (values) => {
    for (const [name, value] of Object.entries(values)) {
      graph.set(name, value.data ? { ...value, data: Float32Array.from(value.data) } : value);
    }
  };
  try {
    give(set);
    for (let frame = 0; frame < frames; frame++) {
      if (frame === frames - 1) give(later);
      await graph.run();
    }
    for (const { name } of graph.outputs) {
      const value = await graph.read(name);
      outputs[name] = value.data ? [...value.data] : value;
    }
    return { outputs, prints };
  } catch (error) {
    return { failure: error.message, prints };
  } finally {
    graph.device.destroy();
  }
}

async function until(holds) {
  while (!holds()) await new Promise((resolve) => setTimeout(resolve, 20));
}

const functions = {
  async run(runs) {
    const results = [];
    for (const one of runs) results.push(await runOne(one));
    return results;
  },

  /** The compiler's errors, on a device with WebGPU's default limits. */
  async compile(folders) {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const errors = [];
    for (const folder of folders) {
      const { Graph } = await import(`./${folder}/weft/weft.js`);
      await Graph.load(`${folder}/`, device).catch((error) => errors.push(`${folder}: ${error.message}`));
    }
    return errors;
  },

  /** What a page shows before and after its first slider is moved to the end. */
  async slide(folder) {
    const frame = Object.assign(document.createElement("iframe"), { src: `${folder}/index.html` });
    await new Promise((resolve) => document.body.append(Object.assign(frame, { onload: resolve })));
    const find = (selector) => frame.contentDocument.querySelector(selector);
    const shown = async (old) => {
      const message = () => find("#message").textContent;
      await until(() => find("#readings").textContent !== old || !/^$|^Compiling/.test(message()));
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(find("canvas"), 0, 0);
      return { text: message() + find("#readings").textContent, pixel: [...copy.getImageData(0, 0, 1, 1).data] };
    };
    const before = await shown("");
    const slider = find("input[type=range]");
    slider.value = slider.max;
    slider.dispatchEvent(new Event("input"));
    return [before, await shown(before.text)];
  },
};

export async function answer(name) {
  const argument = await (await fetch("argument.json")).json();
  const outcome = await functions[name](argument).then((value) => ({ value }), (error) => ({ error: error.stack }));
  await fetch("answer", { method: "POST", body: JSON.stringify(outcome) });
}
