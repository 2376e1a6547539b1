// Draws an output into a canvas, straight from its buffer.

import { axesOf, elementOf, layout } from "./types.js";

const SHADER = `
struct Shape { width: u32, channels: u32 }
@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage> samples: array<f32>;

@vertex fn corner(@builtin(vertex_index) k: u32) -> @builtin(position) vec4f {
    return vec4f(f32(k & 1) * 4.0 - 1.0, f32(k >> 1) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment fn pixel(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let first = (u32(at.y) * shape.width + u32(at.x)) * shape.channels;
    var colour = vec4f(0.0, 0.0, 0.0, 1.0);
    for (var k = 0u; k < shape.channels; k++) { colour[k] = saturate(samples[first + k]); }
    return vec4f(select(colour.rgb, colour.rrr, shape.channels == 1) * colour.a, colour.a);
}`;

/** Whether a PNG could hold it: a texture or 2-D array of `f32`, or of vectors of them. */
export function isPicture(type) {
  const element = elementOf(type);
  return axesOf(type) === 2 && (element.Scalar ?? element.Vector?.[0]) === "F32";
}

export class Picture {
  constructor(device, canvas) {
    const format = navigator.gpu.getPreferredCanvasFormat();
    const module = device.createShaderModule({ code: SHADER });
    const stages = { vertex: { module }, fragment: { module, targets: [{ format }] } };
    Object.assign(this, { device, canvas, context: canvas.getContext("webgpu") });
    this.context.configure({ device, format, alphaMode: "premultiplied" });
    this.pipeline = device.createRenderPipeline({ layout: "auto", ...stages });
    this.shape = device.createBuffer({ size: 8, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  }

  /** Takes what `Graph.view` gives. */
  draw({ buffer, type, shape: [height, width] }) {
    const { device, canvas, pipeline } = this;
    if (width * height === 0) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    device.queue.writeBuffer(this.shape, 0, Uint32Array.of(width, layout(elementOf(type)).size / 4));
    const entries = [this.shape, buffer].map((one, binding) => ({ binding, resource: { buffer: one } }));
    const encoder = device.createCommandEncoder();
    const view = this.context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
}
