override rows: u32;
override columns: u32;

@group(0) @binding(0) var<storage> colors: array<vec4f>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the window.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2(index & 1, index >> 1)) * 2.0;
    return Corner(vec4(uv * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn color(corner: Corner) -> @location(0) vec4f {
    let size = vec2(columns, rows);
    let cell = min(vec2u(corner.uv * vec2f(size)), size - 1);
    return colors[cell.y * columns + cell.x];
}
