//! The workgroup task that takes one tile through several passes.

use super::cell::in_tiles;
use super::find::{Field, Stencil};
use super::{CORE, LANES, MARGIN, SIDE};
use crate::ir::Builtin::{Add, And, Div, Ge, Lt, Min, Mul, Rem, RemEuclid, Sub};
use crate::ir::{
    Argument, Bound, Bounds, Builtin, FunctionBuilder, FunctionId, Op, Parameter, Place, Range, ResourceId, Root, Task,
    TaskKind, ValueId,
};
use crate::types::Type;
use crate::value::Plain;

/// One of the cells of a tile that a lane looks after.
struct Cell {
    /// In the tile, row by row.
    position: ValueId,
    /// In the arrays.
    index: [ValueId; 2],
    /// How many cells lie between it and the nearest side of the tile.
    depth: ValueId,
    is_inside: ValueId,
    /// It is inside, or has wrapped around.
    exists: ValueId,
}

struct Writer<'a> {
    stencil: &'a Stencil,
    cell: FunctionId,
    /// They have the numbers that they have in the original task.
    resources: Vec<ResourceId>,
    /// For each field.
    tiles: Vec<ResourceId>,
}

/// It takes the arguments of the original, and then the number of tiles.
pub(super) fn task(original: &Task, cell: FunctionId, stencil: &Stencil) -> Task {
    let function = &original.function;
    let mut builder = FunctionBuilder::new(&format!("{}_{}_passes", function.name, stencil.passes()));
    let group = builder.at(function.span).parameter("tile", Type::I32);
    let resources: Vec<_> = function.resource_parameters().collect();
    builder.function.resources = function.resources.clone();
    builder.function.parameters.extend(resources.iter().copied().map(Parameter::Resource));
    let groups = Range { start: Bound::Constant(0), end: Bound::Content(builder.reads("tiles", Type::I32)) };
    let share =
        |field: &Field| builder.shared(&format!("{}_tiles", function.resources[field.old[0]].name), field.tiles());
    let writer = Writer { stencil, cell, resources, tiles: stencil.fields.iter().map(share).collect() };
    let cells = writer.cells(&mut builder, group);
    cells.iter().for_each(|cell| builder.if_then(cell.exists, |builder| writer.load(builder, cell)));
    builder.effect(Op::Barrier);
    let [first, end] = [0, stencil.passes()].map(|pass| builder.constant(pass));
    builder.for_range(first, end, |builder, pass| writer.pass(builder, &cells, pass));
    cells.iter().for_each(|cell| writer.write_back(&mut builder, cell));
    builder.finish_task(TaskKind::Workgroup { lanes: LANES as u32, groups, shared: writer.tiles })
}

pub(super) fn with(builder: &mut FunctionBuilder, left: ValueId, builtin: Builtin, right: i32) -> ValueId {
    let right = builder.constant(right);
    builder.builtin(builtin, &[left, right])
}

/// How many tiles cover an axis that is not empty.
pub(super) fn tiles_along(builder: &mut FunctionBuilder, extent: ValueId) -> ValueId {
    let last = with(builder, extent, Sub, 1);
    let last = with(builder, last, Div, CORE);
    with(builder, last, Add, 1)
}

fn proved(resource: ResourceId, cell: &Cell) -> Place {
    Place { root: Root::Element { resource, index: cell.index.to_vec(), bounds: Bounds::Proved }, path: Vec::new() }
}

impl Writer<'_> {
    fn cells(&self, builder: &mut FunctionBuilder, group: ValueId) -> Vec<Cell> {
        let shape = [0, 1].map(|axis| builder.extent(self.stencil.fields[0].old[0], axis));
        let across = tiles_along(builder, shape[1]);
        let corner = [Div, Rem].map(|part| {
            let tile = builder.builtin(part, &[group, across]);
            let core = with(builder, tile, Mul, CORE);
            with(builder, core, Sub, MARGIN)
        });
        let lane = builder.compute(Type::I32, Op::Lane);
        let cell = |turn: i32| {
            let position = with(builder, lane, Add, turn * LANES);
            self.cell(builder, position, corner, shape)
        };
        (0..SIDE * SIDE / LANES).map(cell).collect()
    }

    fn cell(
        &self,
        builder: &mut FunctionBuilder,
        position: ValueId,
        corner: [ValueId; 2],
        shape: [ValueId; 2],
    ) -> Cell {
        let last = builder.constant(SIDE - 1);
        let axes = [0, 1].map(|axis| {
            let within = with(builder, position, [Div, Rem][axis], SIDE);
            let (at, beyond) = (builder.builtin(Add, &[corner[axis], within]), builder.builtin(Sub, &[last, within]));
            let unsigned = [at, shape[axis]].map(|number| builder.convert(number, Type::U32));
            let index = if self.stencil.wraps { builder.builtin(RemEuclid, &[at, shape[axis]]) } else { at };
            [index, builder.builtin(Min, &[within, beyond]), builder.builtin(Lt, &unsigned)]
        });
        let [index, depths, insides] = [0, 1, 2].map(|part| axes.map(|axis| axis[part]));
        let is_inside = builder.builtin(And, &insides);
        let exists = if self.stencil.wraps { builder.constant(true) } else { is_inside };
        Cell { position, index, depth: builder.builtin(Min, &depths), is_inside, exists }
    }

    fn load(&self, builder: &mut FunctionBuilder, cell: &Cell) {
        for (field, tiles) in self.stencil.fields.iter().zip(&self.tiles) {
            let element = builder.load(proved(field.old[0], cell));
            builder.store(in_tiles(*tiles, cell.position), element);
        }
    }

    fn pass(&self, builder: &mut FunctionBuilder, cells: &[Cell], pass: ValueId) {
        let next = with(builder, pass, Add, 1);
        let spoilt = with(builder, next, Mul, self.stencil.reach);
        let halves = [pass, next].map(|pass| {
            let half = with(builder, pass, And, 1);
            with(builder, half, Mul, SIDE.pow(2))
        });
        for cell in cells {
            let is_sound = builder.builtin(Ge, &[cell.depth, spoilt]);
            let is_wanted = builder.builtin(And, &[is_sound, cell.exists]);
            builder.if_then(is_wanted, |builder| self.update(builder, cell, halves));
        }
        builder.effect(Op::Barrier);
    }

    fn update(&self, builder: &mut FunctionBuilder, cell: &Cell, halves: [ValueId; 2]) {
        let [from, to] = halves.map(|half| builder.builtin(Add, &[half, cell.position]));
        let mut arguments = cell.index.map(Argument::Value).to_vec();
        arguments.extend(self.resources.iter().copied().map(Argument::Resource).chain([Argument::Value(from)]));
        let mut locals = Vec::new();
        for (field, tiles) in self.stencil.fields.iter().zip(&self.tiles) {
            let (new, zero) =
                (builder.local("new", field.element.clone()), builder.constant(Plain::zero(field.element.clone())));
            builder.store(Place::local(new), zero);
            arguments.extend([Argument::Resource(*tiles), Argument::Local(new)]);
            locals.push(new);
        }
        builder.effect(Op::Call { function: self.cell, arguments });
        for (new, tiles) in locals.into_iter().zip(&self.tiles) {
            let element = builder.load(Place::local(new));
            builder.store(in_tiles(*tiles, to), element);
        }
    }

    fn write_back(&self, builder: &mut FunctionBuilder, cell: &Cell) {
        let is_core = with(builder, cell.depth, Ge, MARGIN);
        let is_ours = builder.builtin(And, &[is_core, cell.is_inside]);
        builder.if_then(is_ours, |builder| {
            let half = self.stencil.passes() % 2 * SIDE.pow(2);
            let at = with(builder, cell.position, Add, half);
            for (field, tiles) in self.stencil.fields.iter().zip(&self.tiles) {
                let element = builder.load(in_tiles(*tiles, at));
                builder.store(proved(field.new, cell), element);
            }
        });
    }
}
