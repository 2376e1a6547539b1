struct Arguments {
    goal: i32,
}
@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read> sum_data: array<i32>;
@group(0) @binding(2) var<storage, read_write> out_data: array<u32>;


fn double_task() {
    out_store(sum_data[0] >= args.goal);
}

@compute @workgroup_size(1)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    double_task();
}

fn out_store(value: bool) {
    out_data[0] = (out_data[0] & ~(0xffu)) | u32(value);
}
