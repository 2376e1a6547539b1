//! `weft bench`.

use std::time::{Duration, Instant};

use serde_json::json;
use weft_runtime::{Frame, NodeTime, Session};

use super::arguments::Bench;
use super::compile::Compiled;
use super::{Outcome, Terminal, Watched};

/// Clocks rise and pools fill in this time.
const WARM_UP: Duration = Duration::from_millis(100);
const MEASURING: Duration = Duration::from_millis(500);
const FEWEST_TIMINGS: u32 = 7;
/// Waiting for the device is much of a frame this short, so such frames are queued and their time divided.
const SHORT_FRAME_MS: f64 = 1.0;
const QUEUED_FRAMES: u32 = 20;

pub fn bench(options: &Bench, terminal: &Terminal) -> Outcome {
    let settings = &options.target.settings;
    let mut compiling = settings.options();
    compiling.reuse = false;

    // The first run is from the document's text to the first result, without opening the device or data files.
    let started = Instant::now();
    let compiled = Compiled::new(&options.target, &compiling, &options.inputs.set, &mut Watched::default())?;
    let mut first_run = started.elapsed();
    let processor = settings.processor()?;
    let started = Instant::now();
    let mut session = Session::new(&processor, &compiled.module)?;
    first_run += started.elapsed();
    compiled.set_inputs(&mut session)?;
    let mut timer = Timer { session, frame: 0, timings: options.frames };
    let first_run_ms = milliseconds(first_run) + timer.time(1)?;

    let started = Instant::now();
    while started.elapsed() < WARM_UP {
        timer.time(1)?;
    }
    let (before, first_frame) = (timer.session.statistics(), timer.frame);
    let alone = timer.timings(1)?;
    let queued = if processor.device().is_some() && median(&alone) < SHORT_FRAME_MS { QUEUED_FRAMES } else { 1 };
    let times = if queued > 1 { timer.timings(queued)? } else { alone.clone() };
    let (after, frames) = (timer.session.statistics(), u64::from((timer.frame - first_frame).unsigned_abs()));
    let a_frame = |before: u64, after: u64| (after - before).div_ceil(frames);
    let dispatches = a_frame(before.dispatches, after.dispatches);
    let nodes = timer.session.profile()?;
    let copy_speed = timer.session.copy_speed()?;

    let (ms, least, most) = (median(&times), times[0], times[times.len() - 1]);
    let manner = match queued {
        1 => String::new(),
        _ => format!("; {queued} queued at a time, {:.3} ms alone", median(&alone)),
    };
    terminal.line(&format!("device      {}", processor.name()))?;
    terminal.line(&format!("frame       {ms:.3} ms (median of {}, {least:.3} to {most:.3}{manner})", times.len()))?;
    terminal.line(&format!("first run   {first_run_ms:.1} ms"))?;
    terminal.line(&format!("dispatches  {dispatches} a frame"))?;
    terminal.line(&format!("memory      {} at the peak", size(after.peak_bytes as f64)))?;
    terminal.line(&format!("copy speed  {}/s", size(copy_speed)))?;
    print_nodes(&nodes, copy_speed, terminal)?;
    terminal.object(&json!({
        "ms": ms,
        "min_ms": least,
        "max_ms": most,
        "queued": queued,
        "alone_ms": median(&alone),
        "first_run_ms": first_run_ms,
        "frames": frames,
        "dispatches": dispatches,
        "allocations": a_frame(before.allocations, after.allocations),
        "uploaded_bytes": a_frame(before.uploaded_bytes, after.uploaded_bytes),
        "copied_bytes": a_frame(before.copied_bytes, after.copied_bytes),
        "peak_bytes": after.peak_bytes,
        "copy_bytes_per_second": copy_speed,
        "device": processor.name(),
        "nodes": nodes.iter().map(node_json).collect::<Vec<_>>(),
    }))
}

struct Timer {
    session: Session,
    frame: i32,
    timings: Option<u32>,
}

impl Timer {
    /// Milliseconds a frame, until the device is idle.
    fn time(&mut self, frames: u32) -> Outcome<f64> {
        let started = Instant::now();
        for _ in 0..frames {
            self.session.queue(Frame::headless(self.frame))?;
            self.frame += 1;
        }
        self.session.wait()?;
        let elapsed = started.elapsed();
        self.session.take_prints();
        Ok(milliseconds(elapsed) / f64::from(frames))
    }

    /// From the shortest to the longest.
    fn timings(&mut self, queued: u32) -> Outcome<Vec<f64>> {
        let (started, mut times) = (Instant::now(), Vec::new());
        let (fewest, until) = self.timings.map_or((FEWEST_TIMINGS, MEASURING), |count| (count, Duration::ZERO));
        while times.len() < fewest as usize || started.elapsed() < until {
            times.push(self.time(queued)?);
        }
        times.sort_by(f64::total_cmp);
        Ok(times)
    }
}

fn print_nodes(nodes: &[NodeTime], copy_speed: f64, terminal: &Terminal) -> Outcome {
    let mut nodes: Vec<_> = nodes.iter().collect();
    nodes.sort_by_key(|node| std::cmp::Reverse(node.time));
    if !nodes.is_empty() {
        terminal.line("\n       ms  dispatches      moved  of copy speed  node (+ joins fused nodes)")?;
    }
    nodes.iter().try_for_each(|node| {
        let (ms, moved) = (milliseconds(node.time), size(node.bytes as f64));
        let share = 100.0 * node.bytes as f64 / node.time.as_secs_f64() / copy_speed;
        let share = if share.is_finite() { format!("{share:.0}%") } else { "-".to_owned() };
        terminal.line(&format!("{ms:9.3}  {:10}  {moved:>9}  {share:>13}  {}", node.dispatches, node.name()))
    })
}

fn node_json(node: &NodeTime) -> serde_json::Value {
    json!({"name": node.name(), "ms": milliseconds(node.time), "dispatches": node.dispatches, "bytes": node.bytes})
}

fn median(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn size(bytes: f64) -> String {
    indicatif::DecimalBytes(bytes as u64).to_string()
}
