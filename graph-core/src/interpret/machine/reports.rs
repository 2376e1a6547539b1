//! Faults and printed lines, put in the order of their threads.

use super::Environment;
use super::registers::Registers;
use crate::fault::{Report, Site};
use crate::interpret::code::{STAGE, Spot};
use crate::limits::INTERPRETER_PRINTS;
use crate::value::Plain;

pub(in crate::interpret) struct Reports<'a> {
    environment: &'a Environment<'a>,
    /// 1 for each lane of this batch that has faulted.
    pub(super) faulted: Vec<u32>,
    /// The lowest of those.
    pub(super) first_faulted: Option<usize>,
    /// Its first fault, if faults are reported.
    pub fault: Option<Box<Report>>,
    /// The position of this batch's first thread in the dispatch.
    pub first_thread: u64,
    /// With their threads.
    pub prints: Vec<(u64, Report)>,
    pub dropped_prints: u64,
}

impl<'a> Reports<'a> {
    pub(super) fn new(environment: &'a Environment<'a>, width: usize) -> Self {
        let (faulted, prints) = (vec![0; width], Vec::new());
        Self { environment, faulted, first_faulted: None, fault: None, first_thread: 0, prints, dropped_prints: 0 }
    }

    pub(super) fn start_batch(&mut self) {
        if self.first_faulted.take().is_some() {
            self.faulted.fill(0);
        }
    }

    fn report(&self, spot: &Spot, registers: &Registers, lane: usize, values: Vec<Plain>) -> Report {
        let site = || Site { kind: spot.kind.clone(), excerpt: spot.span.excerpt(self.environment.sources) };
        let origin = self.environment.origin.wrapping_add(registers.get(STAGE, lane));
        Report { site: spot.site.get_or_init(site).clone(), values, origin }
    }

    pub(super) fn fault(
        &mut self,
        spot: &Spot,
        registers: &Registers,
        lane: usize,
        values: impl FnOnce() -> Vec<Plain>,
    ) {
        self.faulted[lane] = 1;
        if self.first_faulted.is_none_or(|first| lane < first) {
            self.first_faulted = Some(lane);
            self.fault = self.environment.checked.then(|| self.report(spot, registers, lane, values()).into());
        }
    }

    pub(super) fn print(
        &mut self,
        spot: &Spot,
        registers: &Registers,
        lane: usize,
        values: impl FnOnce() -> Vec<Plain>,
    ) {
        if self.prints.len() < INTERPRETER_PRINTS {
            self.prints.push((self.first_thread + lane as u64, self.report(spot, registers, lane, values())));
        } else {
            self.dropped_prints += 1;
        }
    }
}

/// The values of a fault that gives only `i32`.
pub(super) fn numbers(bits: impl IntoIterator<Item = u32>) -> Vec<Plain> {
    bits.into_iter().map(|bits| (bits as i32).into()).collect()
}
