//! Runs loops. Where asking the device whether to stop takes long, several passes run before it is
//! asked; if that was too many, the loop goes back to where they began and runs fewer.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::failure::Stop;
use super::lifetimes::StepLife;
use super::{Executor, Failure};
use crate::backend::{Backend, BackendError};
use crate::plan::{Plan, Repeat, SlotId};
use crate::types::WireType;
use crate::value::Value;

const LONGEST_BATCH: i32 = 64;
/// A batch keeps a second copy of the carried values.
const LARGEST_COPY: u64 = 64 << 20;

/// How a batch of passes went.
enum Batch {
    Continues,
    Stops,
    /// It has been undone, as only so many of its passes may be run together.
    TooLong(i32),
}

impl<B: Backend> Executor<B> {
    pub(super) fn repeat(
        &mut self,
        plan: &Plan,
        repeat: &Repeat,
        results: &[SlotId],
        life: &StepLife,
    ) -> Result<(), Stop> {
        self.store.hand_on(&repeat.inits, &life.early, &repeat.carried);
        let count = self.store.count(repeat.count);
        if repeat.can_overshoot && self.stopwatch.is_none() && !B::ROUND_TRIP.is_zero() {
            self.passes_in_batches(plan, repeat, count, life)?;
        } else {
            self.passes(plan, repeat, 0..count, life).map_err(Stop::Failure)?;
        }
        self.store.hand_on(&repeat.carried, &repeat.carried, results);
        Ok(())
    }

    /// Returns whether `until` stopped them.
    fn passes(&mut self, plan: &Plan, repeat: &Repeat, indices: Range<i32>, life: &StepLife) -> Result<bool, Failure> {
        let named = self.handles.named();
        for index in indices {
            self.store.bytes_mut(repeat.index).copy_from_slice(&index.to_le_bytes());
            self.region(plan, &repeat.body, &life.regions[0])?;
            let is_done = repeat.until.is_some_and(|until| self.store.bytes(until) != [0]);
            self.store.hand_on(&repeat.body.results, &life.regions[0].exit, &repeat.carried);
            if self.handles.named() > named && !carries_handles(plan, repeat) {
                self.handles.expire(&mut self.backend, named);
            }
            if is_done {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn passes_in_batches(&mut self, plan: &Plan, repeat: &Repeat, count: i32, life: &StepLife) -> Result<(), Stop> {
        let (mut done, mut length, mut longest) = (0, 1, LONGEST_BATCH);
        while done < count {
            let (started, indices) = (Instant::now(), done..done + length.min(count - done));
            let carried: u64 = repeat.carried.iter().map(|slot| self.store.size(plan, *slot)).sum();
            length = match self.batch(plan, repeat, indices.clone(), life)? {
                Batch::Stops => break,
                Batch::TooLong(fewer) => {
                    longest = fewer;
                    fewer
                }
                Batch::Continues => {
                    done = indices.end;
                    let best = best_length(done, started.elapsed() / indices.len() as u32, B::ROUND_TRIP);
                    best.clamp(1, if carried > LARGEST_COPY { 1 } else { longest })
                }
            };
        }
        Ok(())
    }

    fn batch(&mut self, plan: &Plan, repeat: &Repeat, indices: Range<i32>, life: &StepLife) -> Result<Batch, Stop> {
        let length = indices.len();
        if length == 1 {
            let stops = self.passes(plan, repeat, indices, life).map_err(Stop::Failure)?;
            return Ok(if stops { Batch::Stops } else { Batch::Continues });
        }
        let before: Vec<_> = repeat.carried.iter().map(|slot| self.get(plan, *slot)).collect();
        let fewer = match self.first_stop(plan, repeat, indices, life) {
            Ok(None) => return Ok(Batch::Continues),
            Ok(Some(pass)) if pass + 1 == length => return Ok(Batch::Stops),
            Ok(Some(pass)) => pass as i32 + 1,
            // The fault may be of a pass that should not have run.
            Err(Stop::Failure(Failure::Fault(_)) | Stop::Backend(BackendError::Fault(_))) => {
                match self.backend.finish() {
                    Ok(()) | Err(BackendError::Fault(_)) => 1,
                    Err(other) => return Err(other.into()),
                }
            }
            Err(other) => return Err(other),
        };
        repeat.carried.iter().zip(before).try_for_each(|(slot, held)| self.put(plan, *slot, held))?;
        Ok(Batch::TooLong(fewer))
    }

    /// Runs all the passes, and finds the first of them whose `until` is true.
    fn first_stop(
        &mut self,
        plan: &Plan,
        repeat: &Repeat,
        indices: Range<i32>,
        life: &StepLife,
    ) -> Result<Option<usize>, Stop> {
        self.unread = Some(Vec::new());
        let ran = self.passes(plan, repeat, indices, life);
        let unread = self.unread.take().unwrap_or_default();
        ran.map_err(Stop::Failure)?;
        let flags = self.backend.download_all(&Vec::from_iter(unread.iter().map(|memory| &**memory)))?;
        Ok(flags.iter().position(|flag| *flag != Value::from(false)))
    }
}

/// If not, the handles that a pass makes end with it.
fn carries_handles(plan: &Plan, repeat: &Repeat) -> bool {
    repeat.carried.iter().map(|slot| &plan.slots[*slot].ty).any(|ty| ty.holds_handles() || *ty == WireType::MixedHeap)
}

/// Weighs the round trips that longer batches save against the passes that the last one wastes,
/// supposing that as many passes are to come as are done.
fn best_length(done: i32, pass: Duration, round_trip: Duration) -> i32 {
    ((f64::from(done) * round_trip.div_duration_f64(pass)).sqrt().ceil() as i32).min(done)
}
