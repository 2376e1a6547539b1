//! Runs [`Code`] for one batch of threads after another.

mod access;
mod heaps;
mod lanes;
mod reduction;
mod registers;
mod reports;
mod subgroup;
mod texture;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub(super) use reduction::Deferred;

use super::code::{Code, LANE, Order, Register, Spot, Target, Typed};
use super::memory::{Buffer, Published, Reference};
use crate::Source;
use crate::fault::SiteKind;
use crate::ir::Arena;
use crate::types::WireType;
use lanes::Lanes;
use registers::Registers;
use reports::Reports;

/// Moving this many registers takes about as long as decoding an order.
const MOVES_IN_A_STEP: u64 = 4;

/// What the machines of one dispatch share.
pub(super) struct Environment<'a> {
    pub code: &'a Code,
    pub sources: &'a Arena<Source>,
    /// The task's resources: its parameters, then its workgroup memory.
    pub roots: Vec<Root<'a>>,
    pub published: &'a Published,
    pub item_types: &'a [WireType],
    pub checked: bool,
    pub origin: u32,
    pub cancelled: &'a AtomicBool,
}

#[derive(Clone, Copy)]
pub(super) struct Root<'a> {
    pub buffer: &'a Buffer,
    /// The handle of a published heap's first item.
    pub first_handle: u32,
    /// Whether threads only update it, so that each machine can gather its own updates first.
    pub only_updated: bool,
}

impl Environment<'_> {
    #[inline]
    fn buffer(&self, reference: Reference) -> Option<&Buffer> {
        match reference {
            Reference { root: Reference::GLOBAL, item } => self.published.get(item),
            Reference { root, item: 0 } => Some(self.roots.get(root as usize)?.buffer),
            Reference { root, item } => self.roots.get(root as usize)?.buffer.items.get(item as usize - 1),
        }
    }
}

pub(super) struct Machine<'a> {
    environment: &'a Environment<'a>,
    pub registers: Registers,
    pub reports: Reports<'a>,
    pub deferred: Deferred,
    lanes: Lanes,
    /// Where each lane's current access goes.
    addresses: Vec<u64>,
    calls: Vec<Call>,
    /// The most steps that it may take. They are compared at each call and round of a loop.
    fuel: u64,
    steps: u64,
}

struct Call {
    back: Target,
    /// How many calls of the callee's cycle the threads are in.
    depth: u32,
    /// Whether some lanes stayed behind, and are set aside.
    split: bool,
}

impl<'a> Machine<'a> {
    pub fn new(environment: &'a Environment<'a>, width: usize, fuel: u64) -> Self {
        let mut registers = Registers::new(environment.code.registers, width);
        environment.code.constants.iter().for_each(|(register, bits)| registers.row_mut(*register).fill(*bits));
        registers.row_mut(LANE).iter_mut().zip(0..).for_each(|(cell, lane)| *cell = lane);
        Self {
            environment,
            registers,
            reports: Reports::new(environment, width),
            deferred: Deferred::default(),
            lanes: Lanes::default(),
            addresses: vec![0; width],
            calls: Vec::new(),
            fuel,
            steps: 0,
        }
    }

    /// Runs the task in the first `count` lanes. It is false if that was cancelled or ran out of fuel.
    pub fn run(&mut self, count: usize) -> bool {
        self.reports.start_batch();
        self.lanes.start(count);
        self.lanes.open();
        let (orders, mut next) = (&self.environment.code.orders, 0);
        loop {
            let order = &orders[next];
            next += 1;
            self.steps += 1;
            match order {
                Order::Apply { operation, to, operands } => {
                    self.registers.apply(*operation, *to, *operands, &self.lanes.padded);
                }
                Order::ApplyWide { operation, to, operands } => {
                    self.registers.apply_wide(*operation, *to, **operands, &self.lanes.active);
                }
                Order::Copy { to, from, count } => self.registers.copy(*to, *from, *count, &self.lanes.padded),
                Order::Fill { to, count, bits } => self.registers.fill(*to, *count, *bits, &self.lanes.active),
                Order::Read { to, count, from } => self.read(*to, *count, from),
                Order::Write { to, count, from } => self.write(to, *count, *from),
                Order::Load { to, from } => self.load(*to, from),
                Order::Store { to, from } => self.store(to, *from),
                Order::Update(update) => self.update(update),
                Order::Extent { to, resource, axis } => self.extent(*to, *resource, *axis),
                Order::Lookup(lookup) => self.look_up(lookup),
                Order::Sample(sample) => self.sample(sample),
                Order::Subgroup { operation, scalar, to, operands } => {
                    subgroup::run(&mut self.registers, *operation, *scalar, *to, *operands);
                }
                Order::CheckDivisor { divisor, site } => self.check_divisor(*divisor, site),
                Order::Report { site, values } => self.report(site, values),

                Order::If { condition, idle } => {
                    self.lanes.open();
                    self.lanes.split(self.registers.row(*condition), 1);
                    next = self.unless_idle(next, *idle);
                }
                Order::Else { idle } => {
                    self.lanes.swap();
                    next = self.unless_idle(next, *idle);
                }
                Order::Open => self.lanes.open(),
                Order::Join => self.lanes.join(),
                Order::Leave { below } => self.lanes.leave(*below),
                Order::LeaveIfFaulted => self.leave_if_faulted(),
                Order::SkipIfIdle { idle } => next = self.unless_idle(next, *idle),
                Order::Repeat { .. } | Order::Call { .. } | Order::Recurse { .. } if !self.may_go_on() => return false,
                Order::Repeat { head } => next = self.unless_idle(*head, next),
                Order::Call { function } => next = self.enter(*function, Call { back: next, depth: 1, split: false }),
                Order::Recurse { function, limit, site } => next = self.recurse(*function, *limit, site, next),
                Order::Exit => match self.exit() {
                    Some(back) => next = back,
                    None => return true,
                },
                Order::Save { function } => self.registers.save(self.frame(*function), self.lanes.cover()),
                Order::Restore { function } => self.registers.restore(self.frame(*function), self.lanes.cover()),
            }
        }
    }

    fn unless_idle(&self, busy: Target, idle: Target) -> Target {
        if self.lanes.is_idle() { idle } else { busy }
    }

    fn may_go_on(&self) -> bool {
        self.steps + self.registers.moved / MOVES_IN_A_STEP < self.fuel && !self.environment.cancelled.load(Relaxed)
    }

    fn frame(&self, function: usize) -> std::ops::Range<Register> {
        self.environment.code.functions[function].registers.clone()
    }

    fn leave_if_faulted(&mut self) {
        if self.reports.first_faulted.is_some() {
            self.lanes.split(&self.reports.faulted, 0);
        }
    }

    fn enter(&mut self, function: usize, call: Call) -> Target {
        self.calls.push(call);
        self.lanes.open();
        self.environment.code.functions[function].start
    }

    fn recurse(&mut self, function: usize, limit: u32, site: &Spot, back: Target) -> Target {
        let depth = self.calls.last().map_or(0, |call| call.depth);
        if depth >= limit {
            self.report(site, &[]);
        }
        self.lanes.open();
        self.leave_if_faulted();
        if self.lanes.is_idle() {
            self.lanes.join();
            return back;
        }
        self.enter(function, Call { back, depth: depth + 1, split: true })
    }

    fn exit(&mut self) -> Option<Target> {
        let call = self.calls.pop()?;
        self.lanes.join();
        if call.split {
            self.lanes.join();
        }
        Some(call.back)
    }

    fn check_divisor(&mut self, divisor: Typed, site: &Spot) {
        let low = self.registers.row(divisor.0);
        for run in self.lanes.active.iter().filter(|run| low[run.start..run.end].contains(&0)) {
            for lane in run.clone().filter(|lane| self.registers.scalar(divisor, *lane) == 0) {
                self.reports.fault(site, &self.registers, lane, Vec::new);
            }
        }
    }

    fn report(&mut self, site: &Spot, values: &[Register]) {
        for lane in self.lanes.each() {
            let plain = |(first, ty): (&Register, _)| self.registers.plain(*first, &ty, lane);
            let values = || values.iter().zip(site.kind.value_types()).map(plain).collect();
            match site.kind {
                SiteKind::Print { .. } => self.reports.print(site, &self.registers, lane, values),
                SiteKind::Fail { .. } if !self.environment.checked => {}
                _ => self.reports.fault(site, &self.registers, lane, values),
            }
        }
    }
}
