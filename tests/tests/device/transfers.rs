use weft_runtime::value::{Heap, TexelFormat, Texture, Value};
use weft_runtime::{Frame, wgpu};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::*;

#[test]
fn arrays_of_every_size_cross_whole() {
    let mut session = session(&device(), &doubler());
    // Around the sizes that travel with the arguments, and in one piece.
    for count in [0, 1, 5, 1024, 1025, (4 << 20) - 1, (4 << 20) + 1] {
        session.set("x", integers(0..count)).unwrap();
        session.run().unwrap();
        assert!(session.read("x").unwrap() == integers((0..count).map(|k| 2 * k)), "{count}");
    }
}

#[test]
fn queued_frames_each_see_their_own_inputs() {
    let source = "#[kernel] fn add(x: &NdArray<i32>, k: i32, total: &mut NdArray<i32>) {
        for i in total { total[i] += x[i] + k; }
    }";
    let main = r#"
        inputs: {"x": Input(type: "NdArray<i32>"), "k": Input(type: "i32")},
        nodes: {
            "zero": Array(of: "i32", shape: [Value("1")]),
            "total": State(init: Wire("zero"), next: Wire("step.total")),
            "step": Kernel(name: "add", args: {"x": Wire("x"), "k": Wire("k"), "total": Wire("total")}),
        },
        outputs: {"total": Wire("step.total")}"#;
    let mut session = session(&device(), &module(source, main));
    // Enough to fill the buffer of arguments several times.
    for frame in 0..400 {
        session.set("x", integers(frame..frame + 900 + frame % 200)).unwrap();
        session.set("k", 2 * frame).unwrap();
        session.queue(Frame::headless(frame)).unwrap();
    }
    assert_eq!(session.read_vec::<i32>("total").unwrap(), [3 * (0..400).sum::<i32>()]);
}

#[test]
fn threads_share_a_device() {
    let (device, module) = (device(), doubler());
    let work = |seed: i32| {
        let mut session = session(&device, &module);
        for number in seed..seed + 100 {
            session.set("x", integers([number])).unwrap();
            session.run().unwrap();
            assert_eq!(session.read_vec::<i32>("x").unwrap(), [2 * number]);
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|thread| _ = scope.spawn(move || work(1000 * thread))));
}

#[test]
fn a_frame_that_is_held_back_cannot_be_viewed() {
    let mut session = session(&device(), &counter());
    session.set("n", 3).unwrap();
    session.queue(Frame::headless(0)).unwrap();
    assert!(session.view("x").unwrap_err().to_string().contains("has only been queued"));
    session.start(Frame::headless(1)).unwrap();
    assert_eq!(session.view("x").unwrap().unwrap().shape, [3]);
}

pub fn grey_bytes(shape: [u32; 2], byte: u8) -> Value {
    let bytes = vec![byte; (4 * shape[0] * shape[1]) as usize];
    Value::Texture(Texture { format: TexelFormat::Unorm8, shape: shape.into(), bytes })
}

#[test]
fn an_image_of_bytes_stays_so_until_it_is_written() {
    let source = "#[kernel] fn mark(image: &mut Texture2D) { image[(0, 0)] = Vec4::splat(2.0); }";
    let main = r#"
        inputs: {"image": Input(type: "Texture2D")},
        nodes: {"step": Kernel(name: "mark", args: {"image": Wire("image")})},
        outputs: {"before": Wire("image"), "after": Wire("step.image")}"#;
    let mut session = session(&device(), &module(source, main));
    session.set("image", grey_bytes([1, 5], 255)).unwrap();
    session.run().unwrap();
    assert_eq!(session.read("before").unwrap(), grey_bytes([1, 5], 255));
    assert_eq!(session.view("before").unwrap().unwrap().texels, Some(TexelFormat::Unorm8));
    assert_eq!(session.read_vec::<f32>("after").unwrap(), [[2.0; 4].as_slice(), &[1.0; 16]].concat());
}

#[test]
fn a_written_heap_of_images_has_floats_in_every_item() {
    let source = "#[kernel] fn go(images: &mut Heap<Texture2D>) { images[1][(0, 0)] = Vec4::splat(2.0); }";
    let mut session = session(&device(), &kernel(source, &[("images", "Heap<Texture2D>")], &["images"]));
    let heap = |items: Vec<Value>| Value::Heap(Heap { item: Some(items[0].ty()), items });
    let floats = |columns: u32, channel: f32| {
        let bytes = channel.to_le_bytes().repeat(4 * columns as usize);
        Value::Texture(Texture { format: TexelFormat::Float, shape: vec![1, columns], bytes })
    };
    session.set("images", heap(vec![grey_bytes([1, 3], 255), grey_bytes([1, 1], 0), floats(2, 0.5)])).unwrap();
    session.run().unwrap();
    assert_eq!(session.read("images").unwrap(), heap(vec![floats(3, 1.0), floats(1, 2.0), floats(2, 0.5)]));
}

pub fn buffer_of(device: &Device, numbers: [i32; 4]) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let contents = numbers.map(i32::to_le_bytes);
    device.wgpu().create_buffer_init(&BufferInitDescriptor { label: None, contents: contents.as_flattened(), usage })
}

#[test]
fn a_buffer_of_the_callers_is_read_where_it_lies() {
    let opened = device();
    let device = Device::adopt(opened.wgpu().clone(), opened.queue().clone());
    let source = "#[kernel] fn go(x: &NdArray<i32>) -> i32 { x[0] + x[2] }";
    let mut session = session(&device, &kernel(source, &[("x", "NdArray<i32>")], &["out"]));
    session.set_buffer("x", &[3], &buffer_of(&device, [1, 20, 300, 4000])).unwrap();
    session.run().unwrap();
    assert_eq!(session.read_vec::<i32>("out").unwrap(), [301]);
    assert_eq!((session.statistics().uploaded_bytes, session.statistics().copied_bytes), (0, 0));
}

#[test]
fn lines_past_the_room_for_them_are_counted() {
    let source = r#"#[kernel] fn go(n: i32) -> i32 { for i in 0..n { println!("{i}"); } n }"#;
    let mut session = session(&device(), &kernel(source, &[("n", "i32")], &["out"]));
    for (n, all_fit) in [(400_000, false), (3, true)] {
        session.set("n", n).unwrap();
        session.run().unwrap();
        let prints = session.take_prints();
        assert_eq!((prints.lines.len() as u64 + prints.dropped, prints.dropped == 0), (n as u64, all_fit));
        assert!(prints.lines.iter().all(|line| (0..n).contains(&line.text.parse().unwrap())));
    }
}

#[test]
fn a_profile_times_each_dispatch() {
    for device in [device(), portable_device()] {
        let mut session = session(&device, &counter());
        session.set("n", 100_000).unwrap();
        let times = session.profile().unwrap();
        assert_eq!(Vec::from_iter(times.iter().map(|one| (one.name(), one.dispatches))), [("step".to_owned(), 1)]);
        assert!(!times[0].time.is_zero());
    }
}
