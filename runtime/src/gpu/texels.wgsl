// Moves texels between a buffer and a texture. The host puts `Written`, `Read` and `position` in front,
// as the texture's axes and format need them.

struct Region {
    // Columns, rows and layers.
    size: vec3u,
    // The texture's first word in the buffer.
    start: u32,
    // Whether a texel has four bytes.
    packed: u32,
}

@group(0) @binding(0) var<uniform> region: Region;
@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> written_words: array<u32>;
@group(1) @binding(0) var written: Written;
@group(1) @binding(0) var texture: Read;

fn first_word(id: vec3u) -> u32 {
    let texel = (id.z * region.size.y + id.y) * region.size.x + id.x;
    return region.start + texel * select(4u, 1u, region.packed != 0u);
}

@compute @workgroup_size(16, 16)
fn to_texture(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= region.size) {
        return;
    }
    let at = first_word(id);
    if region.packed != 0u {
        textureStore(written, position(id), unpack4x8unorm(words[at]));
    } else {
        textureStore(written, position(id), bitcast<vec4f>(vec4(words[at], words[at + 1], words[at + 2], words[at + 3])));
    }
}

@compute @workgroup_size(16, 16)
fn to_buffer(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= region.size) {
        return;
    }
    let at = first_word(id);
    let texel = textureLoad(texture, position(id), 0);
    if region.packed != 0u {
        written_words[at] = pack4x8unorm(texel);
    } else {
        for (var channel = 0u; channel < 4u; channel++) {
            written_words[at + channel] = bitcast<u32>(texel[channel]);
        }
    }
}
