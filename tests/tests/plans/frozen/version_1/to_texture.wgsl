struct Arguments {
    from_shape0: i32,
    from_shape1: i32,
    to_shape0: i32,
    to_shape1: i32,
    count_j: u32,
    width_log2: u32,
    count_i: u32,
    step_across: u32,
    step_down: u32,
}
@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read> from_data: array<f32>;
@group(0) @binding(2) var<storage, read_write> to_data: array<vec4u>;


fn to_texture_task(i: i32, j: i32) {
    let v = from_data[i * args.from_shape1 + j];
    to_store(i, j, vec4f(v, v, v, 1.0f));
}

@compute @workgroup_size(256)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let across = group.x + group.z * args.step_across;
    let down = group.y + group.z * args.step_down;
    let column = (across << args.width_log2) + (lane & ((1u << args.width_log2) - 1u));
    let row = (down * (256u >> args.width_log2) + (lane >> args.width_log2));
    if (column < args.count_j) && (row < args.count_i) {
        let i = i32(row);
        let j = i32(column);
        to_texture_task(i, j);
    }
}

fn to_store(i: i32, j: i32, value: vec4f) {
    let at = i * args.to_shape1 + j;
    to_data[at] = vec4u(bitcast<u32>(value.x), bitcast<u32>(value.y), bitcast<u32>(value.z), bitcast<u32>(value.w));
}
