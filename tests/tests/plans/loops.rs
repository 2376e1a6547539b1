//! Loops that run several passes before they ask the device whether to stop.

use crate::writing::{Graph, document};
use crate::*;

/// Counts up in place until `goal`. `trouble` is more code for each pass.
fn counting(trouble: &str) -> String {
    let source = format!(
        "#[kernel] fn grow(goal: i32, x: &mut NdArray<i32>) -> bool {{ for i in x {{ x[i] += 1; }} {trouble} x[0] >= goal }}"
    );
    let main = Graph::new("x: NdArray<i32>; goal: i32; count: i32").repeat("run", Some("done"), "x=x goal=goal");
    let pass = Graph::new("x: NdArray<i32>; goal: i32; index: i32").kernel("grow", "grow", "x=x goal=goal");
    let (main, pass) = (main.outputs("x=run.x last=run.last"), pass.outputs("x=grow.x done=grow.out last=index"));
    document(&source, &[("main", main), ("pass", pass)])
}

fn counter(trouble: &str, count: i32) -> Session {
    let mut session = session(&counting(trouble), &[("count", count.into())], &GPU, &options(true));
    session.set_slice("x", &[2], &[0, 10]).unwrap();
    session
}

#[track_caller]
fn assert_stops(session: &mut Session, goal: i32, passes: i32) {
    session.set("goal", goal).unwrap();
    session.run().unwrap();
    assert_eq!(session.read_vec::<i32>("x").unwrap(), [passes, passes + 10]);
    assert_eq!(session.read_vec::<i32>("last").unwrap(), [passes - 1]);
}

#[test]
fn a_loop_stops_at_the_exact_pass() {
    let mut session = counter("", 150);
    (1..40).chain([149, 150, 151, 400]).for_each(|goal| assert_stops(&mut session, goal, goal.min(150)));
}

#[test]
fn a_fault_in_a_pass_that_should_not_have_run_is_none() {
    let mut session = counter("assert!(x[0] <= goal);", 1000);
    (60..70).for_each(|goal| assert_stops(&mut session, goal, goal));
}

#[test]
fn the_first_fault_of_a_pass_that_should_have_run_is_reported() {
    let mut session = counter("assert!(x[0] < 77, \"got to {}\", x[0]);", 1000);
    session.set("goal", 100).unwrap();
    assert!(session.run().unwrap_err().to_string().contains("got to 77"));
}

#[test]
fn no_pass_prints_twice_or_past_the_end() {
    let mut session = counter("println!(\"{}\", x[0]);", 1000);
    assert_stops(&mut session, 50, 50);
    let lines = session.take_prints().lines.into_iter().map(|line| line.text);
    assert!(lines.eq((1..=50).map(|pass| pass.to_string())));
}
