use weft_runtime::{Error, Frame};

use super::transfers::buffer_of;
use super::*;

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Error>, fragments: &[&str]) {
    let Err(error) = outcome else { panic!("it did not fail") };
    assert_eq!(error.exit_status(), 3, "{error}");
    assert!(fragments.iter().all(|fragment| error.to_string().contains(fragment)), "{error}");
}

#[test]
fn a_lost_device_fails_every_call() {
    let opened = [device(), device()];
    // Of an adopted device, weft hears nothing but that its calls fail.
    for device in [opened[0].clone(), Device::adopt(opened[1].wgpu().clone(), opened[1].queue().clone())] {
        let mut session = session(&device, &counter());
        session.set("n", 10).unwrap();
        session.start(Frame::headless(0)).unwrap();
        device.wgpu().destroy();
        assert_fails(session.read("x"), &["the device was lost"]);
        assert_fails(session.run(), &["the device was lost"]);
        assert_fails(Session::new(&device.into(), &doubler()), &["the device was lost"]);
    }
}

#[test]
fn what_wgpu_refuses_is_an_error() {
    let device = device();
    let mut session = session(&device, &doubler());
    let buffer = buffer_of(&device, [1; 4]);
    session.set_buffer("x", &[4], &buffer).unwrap();
    session.run().unwrap();
    buffer.destroy();
    assert_fails(session.run(), &["the device failed to", "destroyed"]);
    assert!(session.read("x").is_err());
}

#[test]
fn a_shader_that_does_not_compile_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    counter().export(folder.path(), None).unwrap();
    let files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    files
        .filter(|file| file.extension().unwrap() == "wgsl")
        .for_each(|file| std::fs::write(file, "fn other() {}").unwrap());
    let started = Module::load(folder.path()).and_then(|module| Session::new(&device().into(), &module));
    assert_fails(started, &["failed to compile `go"]);
}

#[test]
fn an_array_past_the_limit_is_named_and_the_session_goes_on() {
    let mut session = session(&portable_device(), &counter());
    session.set("n", (32 << 20) + 4).unwrap();
    assert_fails(session.run(), &["`x`", "134217744 bytes", "limit of 134217728"]);
    session.set("n", 2).unwrap();
    session.run().unwrap();
    assert_eq!(session.read_vec::<i32>("x").unwrap(), [0, 1]);
}

#[test]
fn a_fault_is_reported_once_and_leaves_no_output() {
    let source = "#[kernel] fn go(x: &NdArray<i32>, at: i32) -> i32 { x[at] }";
    let mut session = session(&device(), &kernel(source, &[("x", "NdArray<i32>"), ("at", "i32")], &["out"]));
    session.set("x", integers([5, 6])).unwrap();
    session.set("at", 2).unwrap();
    assert_fails(session.run(), &["index 2 is outside `x`"]);
    assert!(session.read("out").is_err());
    session.set("at", 1).unwrap();
    session.run().unwrap();
    assert_eq!(session.read_vec::<i32>("out").unwrap(), [6]);
}

#[test]
fn a_long_loop_ends_or_is_a_fault() {
    let source = "#[kernel] fn go(x: &mut NdArray<i32>) {
        for i in x {
            let mut mixed = 0;
            for k in 0..x[i] { mixed = mixed * 31 + k; }
            x[i] = mixed;
        }
    }";
    let device = device();
    let mut session = session(&device, &kernel(source, &[("x", "NdArray<i32>")], &["x"]));
    session.set("x", integers([1_000_000])).unwrap();
    match session.run() {
        Ok(()) => {
            let mixed = (0..1_000_000).fold(0_i32, |mixed, k| mixed.wrapping_mul(31).wrapping_add(k));
            assert_eq!(session.read_vec::<i32>("x").unwrap(), [mixed]);
        }
        cut => {
            assert!(device.target().cuts_loops);
            assert_fails(cut, &["the driver cut a loop short"]);
        }
    }
}
