//! The running document as the window knows it: what the engine has found, and whether it plays.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use weft_graph::check::Outline;
use weft_graph::{Diagnostic, Subject};
use weft_runtime::{NodeShader, NodeTime};

use super::engine::{Analysis, Engine, Event, Hardware, Job, Look, Pointer, Request, Seen};
use super::trail::{Target, Trail};

const LOG_LINES: usize = 5_000;
/// A slow graph runs in slow motion, so that its steps stay as small as its author meant.
const LONGEST_STEP: f32 = 1.0 / 30.0;
const STEP: f32 = 1.0 / 60.0;

pub struct Live {
    engine: Engine,
    job: Option<Job>,
    watched: Vec<(Target, Look)>,
    /// The engine had nothing left to do when its events were last taken, and has been asked only to play on.
    was_idle: bool,
    advanced_at: Option<Instant>,
    playing: bool,
    /// Why the document cannot be compiled, though checking found nothing.
    refusals: Vec<Diagnostic>,
    /// Why the run has stopped.
    faults: Vec<Diagnostic>,
    pub analysis: Analysis,
    /// Counts the changes to `analysis` and the problems.
    pub findings: u64,
    pub seen: Seen,
    /// An older version runs, because this one has errors.
    pub is_stale: bool,
    pub shaders: Vec<NodeShader>,
    /// How many shaders so far were not in the version before.
    pub new_shaders: usize,
    pub log: VecDeque<(String, Subject)>,
    pub times: Vec<NodeTime>,
    pub copy_speed: Option<f64>,
}

/// While a kernel cannot be read, its nodes keep the ports that they had.
fn keep_ports(new: &mut Outline, old: &Outline) {
    for (graph, old) in new.graphs.iter_mut().filter_map(|(name, graph)| Some((graph, old.graphs.get(name)?))) {
        for (node, old) in graph.nodes.iter_mut().filter_map(|(name, node)| Some((node, old.nodes.get(name)?))) {
            if node.broken && node.inputs.is_empty() && node.outputs.is_empty() {
                (node.inputs, node.outputs) = (old.inputs.clone(), old.outputs.clone());
            }
        }
    }
}

pub fn cost_text(time: Duration, bytes: u64) -> String {
    format!("{:.3} ms, {:.1} MB", time.as_secs_f64() * 1e3, bytes as f64 / 1e6)
}

impl Live {
    pub fn start(context: &egui::Context, hardware: &Hardware) -> Self {
        let (job, watched, advanced_at, refusals, faults) = Default::default();
        let (analysis, findings, seen, is_stale, shaders, new_shaders, log, times) = Default::default();
        let (engine, was_idle, playing) = (Engine::start(context, hardware), false, true);
        Self {
            engine,
            job,
            watched,
            was_idle,
            advanced_at,
            playing,
            refusals,
            faults,
            analysis,
            findings,
            seen,
            is_stale,
            shaders,
            new_shaders,
            log,
            times,
            copy_speed: None,
        }
    }

    /// Takes in what the engine has done, and returns its remarks.
    pub fn receive(&mut self) -> Vec<String> {
        let mut remarks = Vec::new();
        self.was_idle = !self.is_busy();
        for event in self.engine.events() {
            self.findings +=
                u64::from(matches!(event, Event::Checked(_) | Event::Refused(_) | Event::Faulted(_) | Event::Changed));
            match event {
                Event::Checked(mut analysis) => {
                    keep_ports(&mut analysis.outline, &self.analysis.outline);
                    self.analysis = analysis;
                    self.refusals.clear();
                }
                Event::Compiled { stale, shaders } => {
                    self.is_stale = stale;
                    shaders.into_iter().for_each(|shaders| self.take_shaders(shaders));
                }
                Event::Changed => (self.faults, self.times) = Default::default(),
                Event::Seen(seen) => self.seen = seen,
                Event::Printed(lines) => {
                    self.log.extend(lines);
                    self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
                }
                Event::Measured(times, copy_speed) => (self.times, self.copy_speed) = (times, copy_speed),
                Event::Refused(refusals) => self.refusals = refusals,
                Event::Faulted(faults) => self.faults = faults,
                Event::Said(remark) => remarks.push(remark),
            }
        }
        remarks
    }

    fn take_shaders(&mut self, shaders: Vec<NodeShader>) {
        let old: HashSet<_> = self.shaders.iter().map(|shader| &shader.wgsl).collect();
        self.new_shaders += shaders.iter().filter(|shader| !old.contains(&shader.wgsl)).count();
        self.shaders = shaders;
    }

    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.analysis.diagnostics.iter().chain(&self.refusals).chain(&self.faults)
    }

    pub fn fault(&self) -> Option<&Diagnostic> {
        self.faults.first()
    }

    /// Compiles and looks at whatever differs from the last time.
    pub fn follow(&mut self, job: Job, watched: Vec<(Target, Look)>) {
        if watched != self.watched {
            self.watched.clone_from(&watched);
            self.request(Request::Watch(watched));
        }
        if self.job.as_ref().is_none_or(|last| !last.asks_the_same(&job)) {
            self.was_idle = false;
            if self.job.as_ref().is_some_and(|last| !last.means_the_same(&job)) {
                self.engine.interrupt();
            }
            self.engine.compile(job.clone());
        }
        self.job = Some(job);
    }

    /// Starts the next frame once the last is done.
    pub fn advance(&mut self, pointer: Pointer) {
        if self.engine.is_running() {
            return;
        }
        let last = self.advanced_at.take();
        if self.is_playing() && self.seen.animated {
            self.advanced_at = Some(Instant::now());
            let seconds = last.map_or(STEP, |last| last.elapsed().as_secs_f32().min(LONGEST_STEP));
            self.engine.request(Request::Advance(seconds, pointer));
        }
    }

    fn request(&mut self, request: Request) {
        self.was_idle = false;
        self.engine.request(request);
    }

    pub fn is_playing(&self) -> bool {
        self.playing && self.faults.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.engine.is_compiling() || self.engine.is_running()
    }

    /// Whether all that has been asked for has been done, and is shown.
    pub fn is_settled(&self) -> bool {
        self.was_idle
    }

    pub fn play(&mut self, playing: bool) {
        self.playing = playing;
        if playing {
            self.forget_faults();
        }
    }

    fn forget_faults(&mut self) {
        if !std::mem::take(&mut self.faults).is_empty() {
            self.findings += 1;
            self.request(Request::Reset);
        }
    }

    pub fn step(&mut self, pointer: Pointer) {
        self.playing = false;
        self.forget_faults();
        self.request(Request::Advance(STEP, pointer));
    }

    pub fn reset(&mut self) {
        self.engine.interrupt();
        self.forget_faults();
        self.log.clear();
        self.request(Request::Reset);
    }

    pub fn measure(&mut self) {
        self.request(Request::Measure);
    }

    pub fn save_view(&mut self, target: Target, file: PathBuf) {
        self.request(Request::Save(target, file));
    }

    pub fn export(&self, folder: PathBuf) {
        self.job.iter().for_each(|job| self.engine.export(job.clone(), folder.clone()));
    }

    /// What a node took when it was measured, with all that it was fused with.
    pub fn cost(&self, trail: &Trail, node: &str) -> Option<String> {
        let own: Vec<_> =
            self.times.iter().filter(|time| time.nodes.iter().any(|origin| trail.leads_to(origin, node))).collect();
        let is_fused = own.iter().flat_map(|time| &time.nodes).any(|origin| !trail.leads_to(origin, node));
        let text = cost_text(own.iter().map(|one| one.time).sum(), own.iter().map(|one| one.bytes).sum());
        (!own.is_empty()).then(|| if is_fused { format!("{text}, fused") } else { text })
    }
}
