// Turns an array of scalars or vectors into a picture, where it lies.

struct Job {
    count: u32,
    components: u32,
    scalar_bytes: u32,
    encoding: u32,
    rows: u32,
    columns: u32,
    first: u32,
    heat: u32,
    orbit: vec4<f32>,
    not_a_number: vec4<f32>,
    ramp: array<vec4<f32>, 6>,
}

// `least` is inverted, so that all four start from zero.
struct Summary { least: atomic<u32>, greatest: atomic<u32>, nans: atomic<u32>, infinities: atomic<u32> }

const FLOAT = 0u;
const SIGNED = 1u;
const NORMALISED = 3u;

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> summary: Summary;
@group(0) @binding(3) var picture: texture_storage_2d<rgba8unorm, write>;

fn number(index: u32) -> f32 {
    let per_word = 4u / job.scalar_bytes;
    let width = 8u * job.scalar_bytes;
    let word = words[index / per_word];
    let shift = index % per_word * width;
    let bits = extractBits(word, shift, width);
    switch job.encoding {
        case FLOAT: { return select(bitcast<f32>(word), unpack2x16float(bits).x, width == 16u); }
        case SIGNED: { return f32(extractBits(bitcast<i32>(word), shift, width)); }
        case NORMALISED: { return f32(bits) / 255.0; }
        default: { return f32(bits); }
    }
}

fn element(index: u32) -> vec4<f32> {
    let at = index * job.components;
    var value = vec4(number(at), 0.0, 0.0, 0.0);
    if job.components > 1u { value.y = number(at + 1u); }
    if job.components > 2u { value.z = number(at + 2u); }
    if job.components > 3u { value.w = number(at + 3u); }
    return value;
}

fn magnitude_bits(value: vec4<f32>) -> vec4<u32> { return bitcast<vec4<u32>>(value) & vec4(0x7fffffffu); }
fn is_nan(value: vec4<f32>) -> vec4<bool> { return magnitude_bits(value) > vec4(0x7f800000u); }
fn temperature(value: vec4<f32>) -> f32 { return select(length(value), value.x, job.components == 1u); }

// Keys sort as their numbers do.
fn key(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn from_key(key: u32) -> f32 { return bitcast<f32>(select(~key, key & 0x7fffffffu, key >= 0x80000000u)); }
fn extremes() -> vec2<f32> { return vec2(from_key(~atomicLoad(&summary.least)), from_key(atomicLoad(&summary.greatest))); }

fn ramp(fraction: f32) -> vec4<f32> {
    let at = clamp(fraction, 0.0, 1.0) * 5.0;
    let stop = min(u32(at), 4u);
    return mix(job.ramp[stop], job.ramp[stop + 1u], at - f32(stop));
}

@compute @workgroup_size(64)
fn summarise(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    var found = vec4(0u);
    for (var index = id.x; index < job.count; index += 64u * groups.x) {
        var value = element(index);
        var components = job.components;
        if job.heat == 1u && !any(is_nan(value)) {
            value = vec4(temperature(value));
            components = 1u;
        }
        let present = vec4(0u, 1u, 2u, 3u) < vec4(components);
        let finite = present & (magnitude_bits(value) < vec4(0x7f800000u));
        let keys = vec4(key(value.x), key(value.y), key(value.z), key(value.w));
        let low = select(vec4(0u), ~keys, finite);
        let high = select(vec4(0u), keys, finite);
        found.x = max(found.x, max(max(low.x, low.y), max(low.z, low.w)));
        found.y = max(found.y, max(max(high.x, high.y), max(high.z, high.w)));
        found.z += dot(vec4<u32>(present & is_nan(value)), vec4(1u));
        found.w += dot(vec4<u32>(present & !finite & !is_nan(value)), vec4(1u));
    }
    atomicMax(&summary.least, found.x);
    atomicMax(&summary.greatest, found.y);
    if found.z + found.w > 0u {
        atomicAdd(&summary.nans, found.z);
        atomicAdd(&summary.infinities, found.w);
    }
}

@compute @workgroup_size(8, 8)
fn colour(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) { return; }
    let extent = vec2(job.columns, job.rows);
    let at = min(vec2<u32>((vec2<f32>(id.xy) + 0.5) * (vec2<f32>(extent) / vec2<f32>(size))), extent - 1u);
    var value = element(job.first + at.y * job.columns + at.x);
    if any(is_nan(value)) {
        value = job.not_a_number;
    } else if job.heat == 1u {
        let range = extremes();
        value = ramp((temperature(value) - range.x) / max(range.y - range.x, 1e-30));
    } else if job.components == 1u {
        value = vec4(value.xxx, 1.0);
    } else if job.components < 4u {
        value.w = 1.0;
    }
    value = saturate(value);
    textureStore(picture, id.xy, vec4(value.rgb * value.a, value.a));
}

@compute @workgroup_size(8, 8)
fn clear(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < textureDimensions(picture)) { textureStore(picture, id.xy, job.ramp[0]); }
}

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    // The bounds are rounded outwards, so that they hold still while the points move.
    let range = extremes();
    let step = exp2(floor(log2(max(range.y - range.x, 1e-20))) - 1.0);
    let low = floor(range.x / step) * step;
    let span = max(ceil(range.y / step) * step - low, 1e-20);
    let size = vec2<f32>(textureDimensions(picture));
    let dot_size = select(1, 2, job.count < 100000u) + select(0, 2, job.count < 2000u);
    for (var index = id.x; index < job.count; index += 64u * groups.x) {
        var point = (element(index).xyz - low) / span - 0.5;
        var shade = 0.85;
        if job.components > 2u {
            let turn = cos(job.orbit.xy);
            let tilt = sin(job.orbit.xy);
            point = vec3(turn.x * point.x + tilt.x * point.z, point.y, turn.x * point.z - tilt.x * point.x);
            point = 0.7 * vec3(point.x, turn.y * point.y - tilt.y * point.z, turn.y * point.z + tilt.y * point.y);
            shade = 0.7 + 0.6 * point.z;
        }
        let corner = (vec2(point.x, -point.y) * 0.96 + 0.5) * size;
        if all(corner >= vec2(0.0)) && all(corner + f32(dot_size) <= size) {
            for (var k = 0; k < dot_size * dot_size; k++) {
                textureStore(picture, vec2<i32>(corner) + vec2(k % dot_size, k / dot_size), ramp(shade));
            }
        }
    }
}
