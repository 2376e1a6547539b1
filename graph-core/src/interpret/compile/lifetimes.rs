//! Uses a value's registers again once it is dead, so that the rows in use stay in the first cache.
//!
//! Lanes that wait for a branch or loop need only values that are used after it, and those are held.

use std::collections::{BTreeMap, HashMap};

use super::Compiler;
use crate::interpret::code::Register;
use crate::ir::{Block, Instruction, ValueId, walk};

/// The registers of one function that are not its own for good.
#[derive(Default)]
pub(super) struct Lifetimes {
    /// By their first register.
    held: BTreeMap<Register, Held>,
    /// By count.
    free: HashMap<usize, Vec<Register>>,
    /// What the instructions being compiled have taken.
    taken: Vec<Register>,
}

struct Held {
    count: usize,
    /// The live values that are all or a part of it.
    holders: usize,
}

impl Lifetimes {
    fn around(&mut self, register: Register) -> Option<(Register, &mut Held)> {
        let (first, held) = self.held.range_mut(..=register).next_back()?;
        (register < first + held.count).then_some((*first, held))
    }

    fn release(&mut self, register: Register) {
        let Some((first, held)) = self.around(register) else { return };
        held.holders -= 1;
        if let Held { count, holders: 0 } = *held {
            self.held.remove(&first);
            self.free.entry(count).or_default().push(first);
        }
    }
}

impl Compiler<'_> {
    /// Registers that last until the instruction ends, or while its result lies in them.
    pub(super) fn allocate(&mut self, count: usize) -> Register {
        let first = self.lifetimes.free.get_mut(&count).and_then(Vec::pop).unwrap_or_else(|| self.reserve(count));
        if count > 0 {
            self.lifetimes.held.insert(first, Held { count, holders: 1 });
            self.lifetimes.taken.push(first);
        }
        first
    }

    /// Compiles an instruction, after which nothing needs the values `dying`.
    pub(super) fn living(&mut self, instruction: &Instruction, dying: &[ValueId], compile: impl FnOnce(&mut Self)) {
        let before = self.lifetimes.taken.len();
        compile(self);
        let takes_room = |this: &Self, value: &ValueId| this.ty(*value).size() > 0;
        if let Some(result) = instruction.result.filter(|result| takes_room(self, result)) {
            self.lifetimes.around(self.values[result.index()]).into_iter().for_each(|(_, held)| held.holders += 1);
        }
        let mut done = self.lifetimes.taken.split_off(before);
        done.extend(dying.iter().filter(|value| takes_room(self, value)).map(|value| self.value(*value)));
        done.into_iter().for_each(|register| self.lifetimes.release(register));
    }
}

/// For each instruction of a block, the values of that block that it is the last to need.
pub(super) fn deaths(block: &Block) -> Vec<Vec<ValueId>> {
    let mut last = BTreeMap::new();
    for (position, instruction) in block.iter().enumerate() {
        let mut needs = |one: &Instruction| {
            one.op.operands().into_iter().for_each(|value| _ = last.get_mut(value).map(|last| *last = position));
        };
        needs(instruction);
        instruction.op.blocks().for_each(|inner| walk(inner, &mut needs));
        last.extend(instruction.result.map(|result| (result, position)));
    }
    let mut deaths = vec![Vec::new(); block.len()];
    last.into_iter().for_each(|(value, position)| deaths[position].push(value));
    deaths
}
