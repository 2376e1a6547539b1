// Moves 16 bytes a thread. Unlike the device's own copies, these do not end a compute pass.

struct Span {
    to: u32,
    start: u32,
    count: u32,
}

@group(0) @binding(0) var<uniform> span: Span;
@group(0) @binding(1) var<storage, read_write> written: array<vec4u>;
@group(0) @binding(2) var<storage, read> source: array<vec4u>;

@compute @workgroup_size(256)
fn clear(@builtin(global_invocation_id) id: vec3u) {
    if id.x < span.count {
        written[span.to + id.x] = vec4u();
    }
}

@compute @workgroup_size(256)
fn copy(@builtin(global_invocation_id) id: vec3u) {
    if id.x < span.count {
        written[span.to + id.x] = source[span.start + id.x];
    }
}

// Turns texels of four bytes into texels of four floats.
@compute @workgroup_size(256)
fn widen(@builtin(global_invocation_id) id: vec3u) {
    if id.x < span.count {
        written[span.to + id.x] = bitcast<vec4u>(unpack4x8unorm(source[span.start + id.x / 4u][id.x % 4u]));
    }
}
