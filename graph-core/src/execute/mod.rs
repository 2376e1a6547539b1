//! Runs a [`Plan`] on a [`Backend`].
//!
//! Memory is reference-counted and each slot lets go of it at its last use. A writer copies it only
//! if someone else still holds it. That one rule gives work in place, ping-pong in loops, and no more
//! memory than is live at once.

mod agenda;
mod dispatch;
mod failure;
mod handles;
mod lifetimes;
mod repeat;
mod steps;
mod store;
mod timing;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use failure::{Failure, too_large};
pub use timing::{Timing, Timings};

use self::agenda::{Agenda, Dependencies, EACH_FRAME, EVERYTHING, Sources};
use self::failure::Stop;
use self::handles::Handles;
use self::store::Store;
use self::timing::Stopwatch;
use crate::backend::{Backend, BackendError};
use crate::ir::FrameMember;
use crate::plan::{Op, Plan};
use crate::value::{Plain, Value};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Whether formulas report their faults.
    pub checked: bool,
    /// Whether results are kept, so that a step runs only if something that it depends on has changed.
    pub reuse: bool,
    /// Whether every writer gets a copy.
    pub copy_always: bool,
}

/// A value outside the slots.
pub enum Held<M> {
    Host(Plain),
    Device(Arc<M>),
}

impl<M> Clone for Held<M> {
    fn clone(&self) -> Self {
        match self {
            Self::Host(plain) => Self::Host(plain.clone()),
            Self::Device(memory) => Self::Device(memory.clone()),
        }
    }
}

/// A value for each of [`FrameMember::ALL`].
pub type FrameValues = [Plain; FrameMember::ALL.len()];

pub struct Executor<B: Backend> {
    pub backend: B,
    /// Stops the running frame, or else the next, when set.
    pub cancelled: Arc<AtomicBool>,
    stopwatch: Option<Stopwatch>,
    plan: Arc<Plan>,
    settings: Settings,
    dependencies: Dependencies,
    /// The last agenda for which every state had a value, with what had changed.
    usual: Option<(Sources, Arc<Agenda>)>,
    changed: Sources,
    inputs: Vec<Option<Held<B::Memory>>>,
    /// Memory of the caller's. With this hold on it, no writer is ever its only holder.
    lent: Vec<Arc<B::Memory>>,
    states: Vec<Option<Held<B::Memory>>>,
    frame: FrameValues,
    /// Whether the running frame hands its states on.
    advances: bool,
    has_outputs: bool,
    store: Store<B::Memory>,
    handles: Handles<B>,
    /// While a batch of passes runs, what each would have downloaded.
    unread: Option<Vec<Arc<B::Memory>>>,
    /// Room for the terms of a formula.
    terms: Vec<u64>,
}

impl<B: Backend> Executor<B> {
    pub fn new(backend: B, plan: Arc<Plan>, settings: Settings, cancelled: Arc<AtomicBool>) -> Self {
        Self {
            backend,
            cancelled,
            stopwatch: None,
            settings,
            dependencies: Dependencies::new(&plan, settings.reuse),
            usual: None,
            changed: EVERYTHING,
            inputs: vec![None; plan.readers.len()],
            lent: Vec::new(),
            states: vec![None; plan.states.len()],
            frame: FrameMember::ALL.map(|member| Plain::zero(member.ty())),
            advances: true,
            has_outputs: false,
            store: Store::new(&plan),
            handles: Handles::default(),
            unread: None,
            terms: Vec::new(),
            plan,
        }
    }

    /// Goes over to another plan, once `prepare` has made the back end ready for it. States keep
    /// their values if name and type are the same. Returns the old plan's inputs; the new one has none.
    pub fn replace(
        &mut self,
        plan: Arc<Plan>,
        settings: Settings,
        prepare: impl FnOnce(&mut B) -> Result<(), BackendError>,
    ) -> Result<Vec<Option<Held<B::Memory>>>, Failure> {
        self.handles.clear(&mut self.backend);
        self.changed = EVERYTHING;
        prepare(&mut self.backend).map_err(|error| Stop::from(error).word(&self.plan, None))?;
        let old = std::mem::replace(&mut self.plan, plan.clone());
        let [old_keys, keys] =
            [&old, &plan].map(|plan| plan.states.iter().map(|state| (&state.name, &plan.slots[state.next].ty)));
        let mut values: HashMap<_, _> = old_keys.zip(self.states.drain(..)).collect();
        self.states = keys.map(|key| values.remove(&key).flatten()).collect();
        (self.dependencies, self.store) = (Dependencies::new(&plan, settings.reuse), Store::new(&plan));
        (self.settings, self.usual, self.has_outputs) = (settings, None, false);
        Ok(std::mem::replace(&mut self.inputs, vec![None; plan.readers.len()]))
    }

    pub fn input(&self, leaf: usize) -> Option<&Held<B::Memory>> {
        self.inputs[leaf].as_ref()
    }

    /// It must have the leaf's type, and be on the host if that is plain.
    pub fn set_input(&mut self, leaf: usize, value: Option<Held<B::Memory>>) {
        if !matches!((&self.inputs[leaf], &value), (Some(Held::Host(old)), Some(Held::Host(new))) if old == new) {
            self.changed |= agenda::input_source(leaf);
        }
        self.inputs[leaf] = value;
    }

    /// The value must have the leaf's type. If it cannot be uploaded, the leaf has none.
    pub fn upload_input(&mut self, leaf: usize, value: Value) -> Result<(), BackendError> {
        let held = match value {
            Value::Plain(plain) => Held::Host(plain),
            other => {
                // The old value's memory can then serve the new one.
                self.set_input(leaf, None);
                Held::Device(Arc::new(self.backend.absorb(other)?))
            }
        };
        self.set_input(leaf, Some(held));
        Ok(())
    }

    /// Sets an input to memory that must never be written.
    pub fn lend_input(&mut self, leaf: usize, memory: B::Memory) {
        let memory = Arc::new(memory);
        self.set_input(leaf, Some(Held::Device(memory.clone())));
        self.lent.retain(|earlier| Arc::strong_count(earlier) > 1);
        self.lent.push(memory);
    }

    /// The leaves that the next frame needs and that have no value.
    pub fn missing_inputs(&mut self) -> Vec<usize> {
        if self.inputs.iter().all(Option::is_some) {
            return Vec::new();
        }
        let leaf = |position: &usize| match self.plan.body.steps[*position].op {
            Op::Input(leaf) if self.inputs[leaf].is_none() => Some(leaf),
            _ => None,
        };
        let agenda =
            self.usual.as_ref().filter(|(changed, _)| *changed == self.changes()).map(|(_, agenda)| agenda.clone());
        agenda.unwrap_or_else(|| self.new_agenda()).steps.iter().filter_map(leaf).collect()
    }

    fn changes(&self) -> Sources {
        if self.settings.reuse && self.states.iter().all(Option::is_some) {
            self.changed | EACH_FRAME
        } else {
            EVERYTHING
        }
    }

    fn new_agenda(&self) -> Arc<Agenda> {
        Arc::new(self.dependencies.agenda(&self.plan, self.changes(), &|state| self.states[state].is_some()))
    }

    /// Records a frame, which the device may not start on until `submit`. No input may be missing. Unless it `advances`, the
    /// states stay as they are.
    pub fn start(&mut self, frame: FrameValues, advances: bool) -> Result<(), Failure> {
        self.check_cancelled()?;
        for (member, (old, new)) in FrameMember::ALL.into_iter().zip(self.frame.iter().zip(&frame)) {
            self.changed |= if old == new { 0 } else { agenda::frame_source(member) };
        }
        (self.frame, self.advances) = (frame, advances);
        let (changed, is_usual) = (self.changes(), self.states.iter().all(Option::is_some));
        let known = self.usual.take().filter(|(earlier, _)| is_usual && *earlier == changed);
        let agenda = known.map_or_else(|| self.new_agenda(), |(_, agenda)| agenda);
        self.usual = is_usual.then(|| (changed, agenda.clone()));
        self.run(&agenda).map_err(|failure| self.abandon(failure))
    }

    fn run(&mut self, agenda: &Agenda) -> Result<(), Failure> {
        let plan = self.plan.clone();
        self.store.release(&agenda.stale);
        self.handles.expire(&mut self.backend, 0);
        for (position, life) in agenda.steps.iter().zip(&agenda.lives) {
            self.step(&plan, &plan.body.steps[*position], life)?;
        }
        if self.advances {
            self.states = plan.states.iter().map(|state| Some(self.get(&plan, state.next))).collect();
        }
        (self.changed, self.has_outputs) = (0, true);
        self.backend.end_frame();
        Ok(())
    }

    /// Makes the device start on all the frames so far.
    pub fn submit(&mut self) -> Result<(), Failure> {
        self.backend.submit().map_err(|error| self.fail(error))
    }

    /// Drops a failed frame, whose states may be half written.
    fn abandon(&mut self, failure: Failure) -> Failure {
        // A fault that the device has yet to report came first, and may be the cause.
        let earlier = self.backend.finish().err().filter(|_| matches!(failure, Failure::Fault(_)));
        self.reset();
        self.check_cancelled()
            .err()
            .or(earlier.map(|error| Stop::from(error).word(&self.plan, None)))
            .unwrap_or(failure)
    }

    /// Waits until the device is idle.
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.backend.finish().map_err(|error| self.fail(error))
    }

    fn fail(&mut self, error: BackendError) -> Failure {
        self.reset();
        self.check_cancelled().err().unwrap_or_else(|| Stop::from(error).word(&self.plan, None))
    }

    /// Forgets the states and outputs.
    pub fn reset(&mut self) {
        self.states.fill(None);
        (self.store, self.usual) = (Store::new(&self.plan), None);
        (self.changed, self.has_outputs) = (EVERYTHING, false);
        self.handles.clear(&mut self.backend);
    }

    /// A leaf of the last frame's outputs, if there was one and it did not fail.
    pub fn output(&self, leaf: usize) -> Option<Held<B::Memory>> {
        self.has_outputs.then(|| self.get(&self.plan, self.plan.body.results[leaf]))
    }

    pub fn download(&mut self, held: Held<B::Memory>) -> Result<Value, Failure> {
        match held {
            Held::Host(plain) => Ok(Value::Plain(plain)),
            Held::Device(memory) => self.backend.download(&memory).map_err(|error| self.fail(error)),
        }
    }
}
