//! Removes the values that nothing uses, and the stores to locals that nothing reads.

use std::collections::HashSet;

use super::Context;
use crate::analysis::Nature;
use crate::ir::{Block, Function, Instruction, Op, Parameter, Place, ResourceId, Root, walk};

/// For each local, whether its content may yet be read.
type Live = Vec<bool>;

pub(super) fn run(function: &mut Function, context: &Context) {
    let mut body = std::mem::take(&mut function.body);
    let mut lent = vec![false; function.locals.len()];
    for parameter in &function.parameters {
        if let Parameter::Local(local) = parameter {
            lent[local.index()] = true;
        }
    }
    let (values, mut live) = (vec![false; function.values.len()], lent.clone());
    Sweep { function, context, values, resources: HashSet::new(), lent, loops: Vec::new() }.block(&mut body, &mut live);
    function.body = body;
}

/// Goes through a function from its end.
struct Sweep<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    /// Those that are used.
    values: Vec<bool>,
    resources: HashSet<ResourceId>,
    lent: Live,
    /// What is live after each loop around the instruction, and at the start of a round.
    loops: Vec<(Live, Live)>,
}

impl Sweep<'_> {
    fn block(&mut self, block: &mut Block, live: &mut Live) {
        block.reverse();
        block.retain_mut(|instruction| {
            let needed = self.is_needed(instruction, live);
            if needed {
                instruction.op.operands().into_iter().for_each(|value| self.values[value.index()] = true);
                self.resources.extend(instruction.op.resources());
            }
            needed
        });
        block.reverse();
    }

    /// Also turns what is live after the instruction into what is live before it.
    fn is_needed(&mut self, Instruction { result, op, .. }: &mut Instruction, live: &mut Live) -> bool {
        let used = result.is_some_and(|result| self.values[result.index()]);
        if matches!(op, Op::Update { .. }) && !used {
            *result = None;
        }
        match op {
            Op::If { then, otherwise, .. } => {
                let mut other = live.clone();
                self.block(then, live);
                self.block(otherwise, &mut other);
                include(live, &other);
                !(then.is_empty() && otherwise.is_empty())
            }
            Op::Loop { body } => {
                self.repeated(body, live);
                true
            }
            Op::For { body, .. } => self.repeated(body, live),
            Op::Break | Op::Continue | Op::Return { .. } => {
                live.clone_from(match (op, self.loops.last()) {
                    (Op::Break, Some((after, _))) => after,
                    (Op::Continue, Some((_, round))) => round,
                    _ => &self.lent,
                });
                true
            }
            Op::Store { place: Place { root: Root::Local(local), path }, .. } => {
                let needed = live[local.index()];
                live[local.index()] &= !path.is_empty();
                needed
            }
            Op::Update { place: Place { root: Root::Local(local), .. }, .. } if !used => live[local.index()],
            Op::Item { item, .. } | Op::Resolve { item, .. } => self.resources.contains(item),
            _ => {
                let needed = used || self.context.purity.nature(op, self.function, |_| None) == Nature::Effect;
                op.locals().into_iter().for_each(|local| live[local.index()] |= needed);
                needed
            }
        }
    }

    /// Returns whether anything is left of the body.
    fn repeated(&mut self, body: &mut Block, live: &mut Live) -> bool {
        let mut round = live.clone();
        walk(body, &mut |Instruction { result, op, .. }| {
            if result.is_some() || matches!(op, Op::Call { .. }) {
                op.locals().into_iter().for_each(|local| round[local.index()] = true);
            }
        });
        include(&mut round, &self.lent);
        self.loops.push((live.clone(), round.clone()));
        self.block(body, &mut round);
        self.loops.pop();
        include(live, &round);
        !body.is_empty()
    }
}

fn include(live: &mut Live, more: &Live) {
    live.iter_mut().zip(more).for_each(|(one, other)| *one |= other);
}
