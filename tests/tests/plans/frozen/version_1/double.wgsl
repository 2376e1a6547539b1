struct Arguments {
    count_i: u32,
    x_len: i32,
    tiles_across: u32,
    tiles_down: u32,
    step_across: u32,
    step_down: u32,
    two: u32,
    shader: u32,
    origin: u32,
}
@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read_write> x_data: array<vec4i>;
@group(0) @binding(2) var<storage, read_write> sum_data: array<i32>;
@group(0) @binding(3) var<storage, read_write> reports: array<atomic<u32>>;

var<private> fault: u32;
var<private> sum_share: i32;
var<workgroup> scratch_i32: array<i32, 256>;
var<private> x_element: i32;

fn double_task(i: i32) {
    let t = x_load(i) * 2i;
    x_store(i, t);
    sum_share = sum_share + t;
}

fn double_inside(i: i32) {
    let t = x_element * 2i;
    x_element = t;
    sum_share = sum_share + t;
}

@compute @workgroup_size(256)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    sum_share = 0i;
    for (var down = group.y; down < args.tiles_down; down += args.step_down) {
        for (var across = group.x; across < args.tiles_across; across += args.step_across) {
            let column = (across * 256u + lane) * 4u;
            if column < args.count_i {
                let i = i32(column);
                let left = args.count_i - column;
                var fits = left >= 4u;
                fits &= (u32(i) < u32(args.x_len)) & (u32(i + 3) < u32(args.x_len));
                if fits {
                    var four0 = x_load_four(i >> 2u);
                    x_element = four0[0];
                    double_inside(i);
                    four0[0] = x_element;
                    x_element = four0[1];
                    double_inside(i + 1);
                    four0[1] = x_element;
                    x_element = four0[2];
                    double_inside(i + 2);
                    four0[2] = x_element;
                    x_element = four0[3];
                    double_inside(i + 3);
                    four0[3] = x_element;
                    x_store_four(i >> 2u, four0);
                } else {
                    for (var n = 0; n < i32(min(left, 4u)); n++) { double_task(i + n); }
                }
            }
        }
    }
    sum_share = group_add_i32(sum_share, lane);
    if lane == 0u {
        let slot = i32(group.y * args.step_across + group.x);
        atomicStore(&reports[slot + 8192], bitcast<u32>(sum_share));
    }
    report_fault();
}

@compute @workgroup_size(256)
fn finish(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    sum_share = 0i;
    for (var slot = i32(lane); slot < i32(args.step_across * args.step_down); slot += 256) {
        sum_share = sum_share + bitcast<i32>(atomicLoad(&reports[slot + 8192]));
    }
    sum_share = group_add_i32(sum_share, lane);
    if lane == 0u {
        var total0 = sum_load();
        total0 = total0 + sum_share;
        sum_store(total0);
    }
}

fn group_add_i32(value: i32, lane: u32) -> i32 {
    var total = value;
    for (var gap = 128u; gap > 0u; gap /= 2u) {
        if lane >= gap && lane < 2u * gap { scratch_i32[lane] = total; }
        workgroupBarrier();
        if lane < gap && lane + gap < 256u { total = total + scratch_i32[lane + gap]; }
    }
    workgroupBarrier();
    return total;
}

fn x_load(i: i32) -> i32 {
    let at = i;
    return x_data[at >> 2u][at & 3];
}

fn x_store(i: i32, value: i32) {
    let at = i;
    x_data[at >> 2u][at & 3] = value;
}

fn x_load_four(quad: i32) -> array<i32, 4> {
    let unit1 = x_data[quad];
    return array<i32, 4>(unit1.x, unit1.y, unit1.z, unit1.w);
}

fn x_store_four(quad: i32, value: array<i32, 4>) {
    x_data[quad] = vec4i(value[0], value[1], value[2], value[3]);
}

fn loops_were_cut() -> bool {
    var rounds = 0u;
    for (var k = 0u; k < args.two; k++) { rounds = rounds * 3u + 1u; }
    return rounds != 4u;
}

fn report_fault() {
    if loops_were_cut() { fault = 1u; }
    if !(fault != 0u) { return; }
    if atomicExchange(&reports[0], 1u) != 0u { return; }
    let record = 3;
    atomicStore(&reports[record], fault);
    atomicStore(&reports[record + 1], args.shader);
    atomicStore(&reports[record + 2], args.origin);
}

fn sum_load() -> i32 {
    return sum_data[0];
}

fn sum_store(value: i32) {
    sum_data[0] = value;
}
