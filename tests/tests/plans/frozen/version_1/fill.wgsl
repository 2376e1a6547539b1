struct Arguments {
    value: f32,
    to_shape0: i32,
    to_shape1: i32,
    count_j: u32,
    width_log2: u32,
    count_i: u32,
    step_across: u32,
    step_down: u32,
}
@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read_write> to_data: array<f32>;

var<private> to_element: f32;

fn fill_task(i: i32, j: i32) {
    to_data[i * args.to_shape1 + j] = args.value;
}

fn fill_inside(i: i32, j: i32) {
    to_element = args.value;
}

@compute @workgroup_size(256)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let across = group.x + group.z * args.step_across;
    let down = group.y + group.z * args.step_down;
    let column = (across << args.width_log2) + (lane & ((1u << args.width_log2) - 1u));
    let row = (down * (256u >> args.width_log2) + (lane >> args.width_log2)) * 4u;
    if (column < args.count_j) && (row < args.count_i) {
        let i = i32(row);
        let j = i32(column);
        let left = args.count_i - row;
        var fits = left >= 4u;
        fits &= (u32(i) < u32(args.to_shape0)) & (u32(i + 3) < u32(args.to_shape0));
        fits &= (u32(j) < u32(args.to_shape1));
        if fits {
            var four0 = array<f32, 4>();
            fill_inside(i, j);
            four0[0] = to_element;
            fill_inside(i + 1, j);
            four0[1] = to_element;
            fill_inside(i + 2, j);
            four0[2] = to_element;
            fill_inside(i + 3, j);
            four0[3] = to_element;
            to_store(i, j, four0[0]);
            to_store(i + 1, j, four0[1]);
            to_store(i + 2, j, four0[2]);
            to_store(i + 3, j, four0[3]);
        } else {
            for (var n = 0; n < i32(min(left, 4u)); n++) { fill_task(i + n, j); }
        }
    }
}

fn to_store(i: i32, j: i32, value: f32) {
    let at = i * args.to_shape1 + j;
    to_data[at] = value;
}
