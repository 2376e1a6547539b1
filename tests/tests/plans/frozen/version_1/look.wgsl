struct Arguments {
    heap_len: i32,
    shader: u32,
    origin: u32,
    pick: i32,
    handle: u32,
    tag_NdArray_i32: i32,
    out_len: i32,
    tally: i32,
}
@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read> heap_data: array<u32>;
@group(0) @binding(2) var<storage, read_write> out_data: array<i32>;
@group(0) @binding(3) var<storage, read_write> reports: array<atomic<u32>>;
@group(1) @binding(0) var<storage, read> global_heap: array<u32>;

var<private> fault: u32;
var<private> fault_values: array<i32, 2>;
struct Item { start: i32, position: i32, packed: i32, shape: vec4i } // Of a heap. `start` counts 16 bytes.

fn look_task() {
    print_line(1u, args.heap_len);
    let heap_pick = heap_item(args.pick, 2u);
    let t = heap_load(heap_pick, 2i, 3u);
    let handle_get = handle_item(args.handle, 4u, 5u);
    out_store(0i, 7u, t + handle_load(handle_get, 2i, 6u));
    out_store(1i, 8u, args.tally);
    out_store(2i, 9u, 7i);
}

@compute @workgroup_size(1)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    look_task();
    report_fault();
}

fn print_line(site: u32, value0: i32) {
    let room = arrayLength(&reports) - 73728u;
    var used = atomicLoad(&reports[1]);
    if used <= room { used = atomicAdd(&reports[1], 4u); }
    if used > room || room - used < 4u {
        atomicAdd(&reports[2], 1u);
        return;
    }
    let record = i32(73728u + used);
    atomicStore(&reports[record], site);
    atomicStore(&reports[record + 1], args.shader);
    atomicStore(&reports[record + 2], args.origin);
    atomicStore(&reports[record + 3], bitcast<u32>(value0));
}

fn check(ok: bool, site: u32, value0: i32, value1: i32) -> bool {
    let is_first = !ok & (fault == 0u);
    fault = select(fault, site, is_first);
    fault_values[0] = select(fault_values[0], value0, is_first);
    fault_values[1] = select(fault_values[1], value1, is_first);
    return ok;
}

fn heap_item(index: i32, site: u32) -> Item {
    if !check((u32(index) < u32(args.heap_len)), site, index, args.heap_len) { return Item(); }
    return Item(index * 2 + bitcast<i32>(heap_data[index * 8]), index, 0, vec4i(bitcast<i32>(heap_data[index * 8 + 4]), 0, 0, 0));
}

fn heap_load(item: Item, i: i32, site: u32) -> i32 {
    let ok = check((u32(i) < u32(item.shape.x)), site, i, item.shape.x);
    let safe0 = select(0, item.start, ok);
    let at = select(0, i, ok);
    return select(0i, bitcast<i32>(heap_data[safe0 * 4 + at]), ok);
}

fn check_2(ok: bool, site: u32) -> bool {
    let is_first = !ok & (fault == 0u);
    fault = select(fault, site, is_first);
    return ok;
}

fn handle_item(named: u32, if_null: u32, mistyped: u32) -> Item {
    if !check_2(named != 0u, if_null) { return Item(); }
    let is_entry = named < arrayLength(&global_heap) / 8u;
    let index = select(0, i32(named), is_entry);
    if !check_2(is_entry && bitcast<i32>(global_heap[index * 8 + 1]) == args.tag_NdArray_i32, mistyped) { return Item(); }
    return Item(index * 2 + bitcast<i32>(global_heap[index * 8]), index, 0, vec4i(bitcast<i32>(global_heap[index * 8 + 4]), 0, 0, 0));
}

fn handle_load(item: Item, i: i32, site: u32) -> i32 {
    let ok = check((u32(i) < u32(item.shape.x)), site, i, item.shape.x);
    let safe0 = select(0, item.start, ok);
    let at = select(0, i, ok);
    return select(0i, bitcast<i32>(global_heap[safe0 * 4 + at]), ok);
}

fn out_store(i: i32, site: u32, value: i32) {
    let ok = check((u32(i) < u32(args.out_len)), site, i, args.out_len);
    if !ok { return; }
    let at = i;
    out_data[at] = value;
}

fn report_fault() {
    if !(fault != 0u) { return; }
    if atomicExchange(&reports[0], 1u) != 0u { return; }
    let record = 3;
    atomicStore(&reports[record], fault);
    atomicStore(&reports[record + 1], args.shader);
    atomicStore(&reports[record + 2], args.origin);
    atomicStore(&reports[record + 3], bitcast<u32>(fault_values[0]));
    atomicStore(&reports[record + 4], bitcast<u32>(fault_values[1]));
}
