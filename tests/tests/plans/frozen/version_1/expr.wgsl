struct Arguments {
    x_shape0: i32,
    x_shape1: i32,
    out_shape0: i32,
    out_shape1: i32,
    count_j: u32,
    width_log2: u32,
    count_i: u32,
    step_across: u32,
    step_down: u32,
}
@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read> x_data: array<f32>;
@group(0) @binding(2) var<storage, read_write> out_data: array<f32>;

var<private> x_element: f32;
var<private> out_element: f32;

fn expr_task(argument: i32, argument_2: i32) {
    out_data[argument * args.out_shape1 + argument_2] = x_data[argument * args.x_shape1 + argument_2] / 2.0f;
}

fn expr_inside(argument: i32, argument_2: i32) {
    out_element = x_element / 2.0f;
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
        fits &= (u32(i) < u32(args.x_shape0)) & (u32(i + 3) < u32(args.x_shape0));
        fits &= (u32(j) < u32(args.x_shape1));
        fits &= (u32(i) < u32(args.out_shape0)) & (u32(i + 3) < u32(args.out_shape0));
        fits &= (u32(j) < u32(args.out_shape1));
        if fits {
            var four0 = array<f32, 4>(x_load(i, j), x_load(i + 1, j), x_load(i + 2, j), x_load(i + 3, j));
            var four1 = array<f32, 4>();
            x_element = four0[0];
            expr_inside(i, j);
            four1[0] = out_element;
            x_element = four0[1];
            expr_inside(i + 1, j);
            four1[1] = out_element;
            x_element = four0[2];
            expr_inside(i + 2, j);
            four1[2] = out_element;
            x_element = four0[3];
            expr_inside(i + 3, j);
            four1[3] = out_element;
            out_store(i, j, four1[0]);
            out_store(i + 1, j, four1[1]);
            out_store(i + 2, j, four1[2]);
            out_store(i + 3, j, four1[3]);
        } else {
            for (var n = 0; n < i32(min(left, 4u)); n++) { expr_task(i + n, j); }
        }
    }
}

fn x_load(i: i32, j: i32) -> f32 {
    let at = i * args.x_shape1 + j;
    return x_data[at];
}

fn out_store(i: i32, j: i32, value: f32) {
    let at = i * args.out_shape1 + j;
    out_data[at] = value;
}
