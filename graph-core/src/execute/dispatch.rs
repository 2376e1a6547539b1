//! Gives a task its arguments, with a copy of each that it writes and someone else still holds.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Executor;
use super::failure::Stop;
use super::lifetimes::StepLife;
use crate::backend::{self, Backend, BackendError, Binding};
use crate::plan::{Access, Argument, Dispatch, Home, Plan, Step};

/// What the dispatches of one launch, or of several with the same origins, cost in a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub time: Duration,
    pub dispatches: u64,
    /// The sizes of the arrays and textures, counted twice where they are both read and written.
    pub bytes: u64,
}

impl<B: Backend> Executor<B> {
    pub(super) fn dispatch(
        &mut self,
        plan: &Plan,
        dispatch: &Dispatch,
        step: &Step,
        life: &StepLife,
    ) -> Result<(), Stop> {
        self.check_cancelled().map_err(Stop::Failure)?;
        let mut ranges: [Range<i32>; 4] = Default::default();
        let ranges = &mut ranges[..dispatch.ranges.len()];
        for (range, (start, end)) in ranges.iter_mut().zip(&dispatch.ranges) {
            *range = self.store.count(*start)..self.store.count(*end);
        }
        let threads: u128 = ranges.iter().map(|range| range.len() as u128).product();
        if threads > i32::MAX as u128 {
            let message = format!(
                "a parallel loop over {ranges:?} has {threads} indices, which is past the limit of {}",
                i32::MAX
            );
            return Err(Stop::Step(message));
        }
        let mut first_handles = Vec::new();
        for argument in dispatch.arguments.iter().filter(|argument| argument.published && threads > 0) {
            first_handles.push(self.handles.publish(&mut self.backend, self.store.memory(argument.slot))?);
        }
        let written = dispatch.arguments.iter().filter(|argument| argument.access != Access::Read);
        for (argument, result) in written.zip(&step.results) {
            self.store.hand_on(&[argument.slot], &[], &[*result]);
        }
        self.store.release(&life.early);
        if threads == 0 {
            return Ok(());
        }
        step.results.iter().try_for_each(|result| self.make_exclusive(*result))?;
        let started = self.timings.is_some().then(|| self.backend.finish().map(|()| Instant::now())).transpose()?;
        self.launch(plan, dispatch, step, ranges, &first_handles)?;
        started.map_or(Ok(()), |started| Ok(self.record_timing(plan, dispatch, step, started)?))
    }

    fn make_exclusive(&mut self, slot: usize) -> Result<(), BackendError> {
        let memory = self.store.memory(slot);
        self.handles.make_way(&mut self.backend, memory);
        if Arc::strong_count(memory) > 1 || !B::is_writable(memory) || self.settings.copy_always {
            let copy = self.backend.duplicate(memory)?;
            self.hold(slot, Arc::new(copy));
        }
        Ok(())
    }

    fn launch(
        &mut self,
        plan: &Plan,
        dispatch: &Dispatch,
        step: &Step,
        ranges: &[Range<i32>],
        first_handles: &[u32],
    ) -> Result<(), BackendError> {
        let (mut results, mut first_handles) = (step.results.iter(), first_handles.iter());
        let bind = |argument: &Argument| {
            let slot = *(argument.access != Access::Read).then(|| results.next()).flatten().unwrap_or(&argument.slot);
            match (plan.slots[slot].home, argument.published.then(|| first_handles.next()).flatten()) {
                (Home::Host, _) => Binding::Host(self.store.bytes(slot)),
                (Home::Device, Some(handle)) => Binding::Published(&**self.store.memory(slot), *handle),
                (Home::Device, None) => Binding::Device(&**self.store.memory(slot)),
            }
        };
        let bindings: Vec<_> = dispatch.arguments.iter().map(bind).collect();
        self.backend.dispatch(backend::Dispatch {
            entry: dispatch.shader,
            ranges,
            bindings: &bindings,
            origin: step.origin,
        })
    }

    fn record_timing(
        &mut self,
        plan: &Plan,
        dispatch: &Dispatch,
        step: &Step,
        started: Instant,
    ) -> Result<(), BackendError> {
        self.backend.finish()?;
        let time = started.elapsed();
        let bytes = |argument: &Argument| {
            let ty = &plan.slots[argument.slot].ty;
            let elements: u64 =
                self.store.shapes[argument.slot][..ty.axes().into()].iter().map(|extent| u64::from(*extent)).product();
            let size = ty.element().filter(|_| ty.axes() > 0).map_or(0, |element| element.size());
            elements * u64::from(size) * if argument.access == Access::ReadWrite { 2 } else { 1 }
        };
        if let Some(timings) = &mut self.timings {
            let total = timings.entry(step.origin..step.origin + dispatch.stages).or_default();
            total.time += time;
            total.dispatches += 1;
            total.bytes += dispatch.arguments.iter().map(bytes).sum::<u64>();
        }
        Ok(())
    }
}
