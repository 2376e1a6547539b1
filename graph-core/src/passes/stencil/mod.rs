//! Runs several passes of a loop around a stencil in one dispatch.
//!
//! A workgroup loads a tile with a margin into its own memory. Each pass spoils a ring of the margin,
//! and what is left after the last is written back. That repeats work, and pays only on a real GPU.

mod cell;
mod find;
mod rounds;
mod tile;

use self::find::{Finder, Stencil};
use super::host::Host;
use super::rewrite::main_graph;
use crate::analysis::{walk_regions_mut, walk_steps};
use crate::ir::{Program, StepOp};

/// What one workgroup of a device may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Workgroup {
    pub lanes: u32,
    pub bytes: u32,
}

struct Tiling {
    /// Of a tile with its margin.
    side: i32,
    margin: i32,
    lanes: i32,
    /// The least and the most elements of the arrays that it suits.
    elements: [i32; 2],
}

/// Small arrays wait for dispatches, so they get many passes. Large ones wait for memory.
const TILINGS: [Tiling; 2] = [
    Tiling { side: 32, margin: 8, lanes: 256, elements: [1, 1 << 19] },
    Tiling { side: 64, margin: 4, lanes: 1024, elements: [1 << 22, i32::MAX] },
];

impl Tiling {
    fn passes(&self, stencil: &Stencil) -> i32 {
        self.margin / stencil.reach
    }

    /// The side of the part of a tile that is written back.
    fn core(&self) -> i32 {
        self.side - 2 * self.margin
    }

    fn suits(&self, stencil: &Stencil, workgroup: Workgroup) -> bool {
        let cell: u32 = stencil.fields.iter().map(|field| field.element.size()).sum();
        let bytes = u64::from(cell) * 2 * self.side.pow(2) as u64;
        self.passes(stencil) > 1 && self.lanes as u32 <= workgroup.lanes && bytes <= workgroup.bytes.into()
    }
}

/// `None` if nothing is to change.
pub(super) fn run(program: &Program, workgroup: Workgroup) -> Option<Program> {
    let mut loops = false;
    walk_steps(&program.graphs.items()[0].body, &mut |step| loops |= matches!(step.op, StepOp::Repeat { .. }));
    let (mut finder, mut program, mut changed) = loops.then(|| (Finder::new(program), program.clone(), false))?;
    let graph = main_graph(&mut program.graphs);
    let mut host = Host { tasks: &mut program.tasks, slots: &mut graph.slots, steps: Vec::new() };
    walk_regions_mut(&mut graph.body, &mut |region| {
        for mut step in std::mem::take(&mut region.steps) {
            if let Some(stencil) = finder.stencil(&step, &host) {
                for tiling in TILINGS.iter().filter(|tiling| tiling.suits(&stencil, workgroup)) {
                    let original = &host.tasks[stencil.task];
                    let cell = program.functions.push(cell::function(original, &stencil, tiling));
                    let task = host.tasks.push(tile::task(original, cell, &stencil, tiling));
                    rounds::go_before(&mut step, task, &stencil, tiling, &mut host);
                    changed = true;
                }
            }
            host.steps.push(step);
        }
        region.steps = std::mem::take(&mut host.steps);
    });
    changed.then_some(program)
}
