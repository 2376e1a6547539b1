struct Arguments {
    image_shape0: i32,
    image_shape1: i32,
    image_unorm: i32,
    shader: u32,
    origin: u32,
}
@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read> image_data: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> out_data: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> reports: array<atomic<u32>>;

var<private> fault: u32;
struct Taps {
    first: i32,
    second: i32,
    share: f32,
}

fn sample_task() {
    out_data[0] = image_sample(2u, vec2f(0.5f), 1u);
}

@compute @workgroup_size(1)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    sample_task();
    report_fault();
}

fn check(ok: bool, site: u32) -> bool {
    let is_first = !ok & (fault == 0u);
    fault = select(fault, site, is_first);
    return ok;
}

fn is_nan_f32(a: f32) -> bool {
    return (bitcast<u32>(a) & 0x7fffffffu) > 0x7f800000u;
}

fn taps(at: f32, extent: i32, how: u32) -> Taps {
    let repeats = (how & 1u) != 0u;
    let nearest = (how & 2u) != 0u;
    let inside = select(clamp(at, 0.0f, 1.0f), at - floor(at), repeats);
    let position = select(inside, 0.0f, is_nan_f32(inside)) * f32(extent) - select(0.5f, 0.0f, nearest);
    let below = i32(floor(position));
    let wraps = repeats && !nearest;
    let first = select(clamp(below, 0, extent - 1), extent - 1, wraps && (below < 0));
    let second = select(clamp(below + 1, 0, extent - 1), 0, wraps && below + 1 >= extent);
    return Taps(first, second, select(position - floor(position), 0.0f, first == second));
}

fn image_load(i: i32, j: i32) -> vec4f {
    let at = i * args.image_shape1 + j;
    var texel: vec4f;
    if args.image_unorm != 0 {
        texel = unpack4x8unorm(image_data[at >> 2u][at & 3]);
    } else {
        let unit1 = image_data[at];
        texel = vec4f(bitcast<f32>(unit1.x), bitcast<f32>(unit1.y), bitcast<f32>(unit1.z), bitcast<f32>(unit1.w));
    }
    return texel;
}

fn blend(a: vec4f, b: vec4f, share: f32) -> vec4f {
    return select(a * (1.0f - share) + b * share, a, share == 0.0f);
}

fn image_sample(how: u32, at: vec2f, site: u32) -> vec4f {
    if !check(min(args.image_shape0, args.image_shape1) > 0, site) { return vec4f(); }
    let taps0 = taps(at.y, args.image_shape0, how);
    let taps1 = taps(at.x, args.image_shape1, how);
    if (how & 2u) != 0u { return image_load(taps0.first, taps1.first); }
    return blend(blend(image_load(taps0.first, taps1.first), image_load(taps0.first, taps1.second), taps1.share), blend(image_load(taps0.second, taps1.first), image_load(taps0.second, taps1.second), taps1.share), taps0.share);
}

fn report_fault() {
    if !(fault != 0u) { return; }
    if atomicExchange(&reports[0], 1u) != 0u { return; }
    let record = 3;
    atomicStore(&reports[record], fault);
    atomicStore(&reports[record + 1], args.shader);
    atomicStore(&reports[record + 2], args.origin);
}
