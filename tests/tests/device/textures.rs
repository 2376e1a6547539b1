//! Hardware textures and binding arrays, where the device has them, against the interpreter.

use weft_runtime::value::{Heap, TexelFormat, Texture, Value};
use weft_runtime::{Processor, wgpu};
use wgpu::util::{DeviceExt, TextureDataOrder};

use super::*;

const SAMPLERS: &str = "const SAMPLERS: [Sampler; 4] =
    [Sampler::LINEAR_CLAMP, Sampler::LINEAR_REPEAT, Sampler::NEAREST_CLAMP, Sampler::NEAREST_REPEAT];";

fn speckled(shape: &[u32], format: TexelFormat, seed: u64) -> Value {
    let mut random = fastrand::Rng::with_seed(seed);
    let channels = (0..4 * shape.iter().product::<u32>()).map(|_| random.u8(..));
    let bytes = match format {
        TexelFormat::Unorm8 => channels.collect(),
        _ => channels.flat_map(|byte| (f32::from(byte) / 255.0).to_le_bytes()).collect(),
    };
    Value::Texture(Texture { format, shape: shape.to_vec(), bytes })
}

/// Runs the module on each value of its input `t` in turn.
fn assert_as_interpreted(module: &Module, values: &[Value]) {
    let processors = [Processor::Interpreter, device().into(), portable_device().into()];
    let mut sessions = processors.map(|processor| Session::new(&processor, module).unwrap());
    for (position, value) in values.iter().enumerate() {
        let [expected, results @ ..] = sessions.each_mut().map(|session| {
            session.set("t", value.clone()).unwrap();
            session.run().unwrap();
            session.read_vec::<f32>("seen").unwrap()
        });
        // Hardware weighs texels in steps of 1/256.
        let is_close = |result: &Vec<f32>| result.iter().zip(&expected).all(|(one, other)| (one - other).abs() < 0.02);
        assert!(results.iter().all(|result| result.len() == expected.len() && is_close(result)), "value {position}");
    }
}

#[test]
fn textures_are_read_and_filtered_alike() {
    for (axes, uv, first) in [(2, "vec2(u, 1.0 - u)", "(0, 1)"), (3, "vec3(u, 1.0 - u, 0.7 * u)", "(1, 0, 1)")] {
        let source = format!(
            "{SAMPLERS} #[kernel] fn go(t: &Texture{axes}D, #[shape(9, 4)] seen: &mut NdArray<Vec4, 2>) {{
                for (k, way) in seen {{
                    let u = k as f32 * 0.2173 - 0.3121;
                    seen[(k, way)] = t.sample(SAMPLERS[way], {uv}) - t[{first}];
                }}
            }}"
        );
        let module = kernel(&source, &[("t", &format!("Texture{axes}D"))], &["seen"]);
        // The second and the third take over the buffer of the first.
        let values = [
            speckled(&[2, 3, 5][3 - axes..], TexelFormat::Float, 1),
            speckled(&[2, 3, 5][3 - axes..], TexelFormat::Float, 2),
            speckled(&[2, 5, 3][3 - axes..], TexelFormat::Float, 3),
            speckled(&[3, 19, 21][3 - axes..], TexelFormat::Unorm8, 4),
        ];
        assert_as_interpreted(&module, &values);
    }
}

#[test]
fn heaps_of_textures_are_filtered_alike_at_any_length() {
    let source = format!(
        "{SAMPLERS} #[kernel] fn go(t: &Heap<Texture2D>, #[shape(t.len())] seen: &mut NdArray<Vec4>) {{
            for k in seen {{ seen[k] = t[(k * 7) % t.len()].sample(SAMPLERS[k % 4], vec2(0.4321, 1.0123)); }}
        }}"
    );
    let item =
        |k: u32| speckled(&[1 + k % 3, 1 + k % 4], [TexelFormat::Unorm8, TexelFormat::Float][k as usize % 2], k.into());
    let heap = |length| Value::Heap(Heap { item: Some(item(0).ty()), items: (0..length).map(item).collect() });
    // The last is too long for a binding array.
    assert_as_interpreted(&kernel(&source, &[("t", "Heap<Texture2D>")], &["seen"]), &[0, 1, 256, 257].map(heap));
}

#[test]
fn a_texture_of_the_callers_is_read_where_it_lies() {
    let source = "#[kernel] fn first(t: &Texture2D) -> Vec4 { t[(1, 0)] }";
    let main = r#"
        inputs: {"t": Input(type: "Texture2D")},
        nodes: {"step": Kernel(name: "first", args: {"t": Wire("t")})},
        outputs: {"out": Wire("step.out"), "t": Wire("t")}"#;
    let bytes = [9, 9, 9, 9, 255, 0, 0, 255];
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 1, height: 2, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    for device in [device(), portable_device()] {
        let texture =
            device.wgpu().create_texture_with_data(device.queue(), &descriptor, TextureDataOrder::LayerMajor, &bytes);
        let mut session = session(&device, &module(source, main));
        session.set_texture("t", &texture).unwrap();
        session.run().unwrap();
        assert_eq!(session.read_vec::<f32>("out").unwrap(), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(session.statistics().copied_bytes, if device.target().textures > 0 { 0 } else { 8 });
        let whole = Texture { format: TexelFormat::Unorm8, shape: vec![2, 1], bytes: bytes.into() };
        assert_eq!(session.read("t").unwrap(), Value::Texture(whole));
    }
}

#[test]
fn a_stream_of_images_takes_four_bytes_a_texel_and_allocates_once() {
    let source = "#[kernel] fn go(t: &Texture2D) -> f32 { t.sample(Sampler::NEAREST_CLAMP, Vec2::ZERO).x }";
    let mut session = session(&device(), &kernel(source, &[("t", "Texture2D")], &["out"]));
    let allocations = [0, 255, 0, 255, 0].map(|byte| {
        session.set("t", super::transfers::grey_bytes([1000, 1001], byte)).unwrap();
        session.run().unwrap();
        assert_eq!(session.read_vec::<f32>("out").unwrap(), [f32::from(byte) / 255.0]);
        session.statistics().allocations
    });
    assert_eq!(allocations[2], allocations[4]);
    assert!(session.statistics().peak_bytes < 5_000_000, "{:?}", session.statistics());
}
