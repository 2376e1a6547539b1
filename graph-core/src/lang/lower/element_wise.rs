//! `Expr` nodes: one value, or one for each element of the array arguments.

use std::sync::Arc;

use super::outline::{Ports, outline};
use super::{Held, Lowerer};
use crate::ir::{Builtin, Message, Op, Piece, Place, ResourceId};
use crate::lang::check::tree::{Body, Schedule, VariableId};
use crate::lang::error::{Error, Result};
use crate::lang::{Callable, Compiler};
use crate::types::WireType;
use crate::value::Style;

pub(in crate::lang) fn expression(compiler: &mut Compiler, body: &Arc<Body>) -> Result<Callable> {
    let mut lowerer = Lowerer::new(compiler, "expr", body.value.span, body);
    let mut ports = Ports::default();
    for position in 0..body.parameters.len() {
        ports.inputs.extend(lowerer.port(body, position, false)?.1);
    }
    let ty = lowerer
        .stored_type(&body.result)?
        .ok_or_else(|| Error::new(body.value.span, "this expression yields nothing").help("leave out the last `;`"))?;
    let arrays = lowerer.mapped_arrays(body);
    let result = match arrays.first() {
        Some((_, first)) => WireType::array(ty, lowerer.ir.function.resources[*first].ty.axes()),
        None => ty.into(),
    };
    let out = lowerer.ir.resource("out", result.clone(), true);
    ports.results.push(out);
    let store = |this: &mut Lowerer, index: &[_]| {
        for (element, array) in &arrays {
            this.frame.variables[*element] = Held::Place(Place::element(*array, index.to_vec()));
        }
        this.value(&body.value)
            .map(|value| this.ir.emit(Op::Store { place: Place::element(out, index.to_vec()), value }))
    };
    if let Some(((_, first), others)) = arrays.split_first() {
        let extents = lowerer.ir.extents(*first);
        lowerer.allocate(out, extents.clone(), true);
        others.iter().try_for_each(|(_, other)| lowerer.require_same_shape(*first, *other))?;
        let axes = extents.into_iter().map(|extent| lowerer.upto(extent)).collect();
        lowerer.parallel(axes, Schedule::Parallel, store)?;
    } else {
        store(&mut lowerer, &[])?;
    }
    Ok(Callable { graph: outline(lowerer, &ports)?, result })
}

impl Lowerer<'_> {
    /// Each array argument with the variable for its element, unless the code only measures it.
    fn mapped_arrays(&self, body: &Body) -> Vec<(VariableId, ResourceId)> {
        let mapped = |(id, element): (VariableId, &crate::lang::check::tree::Variable)| {
            let whole = element.whole.filter(|whole| element.read || !body.variables[*whole].read)?;
            if let Held::Resource(array) = self.frame.variables[whole] { Some((id, array)) } else { None }
        };
        body.variables.iter().enumerate().filter_map(mapped).collect()
    }

    fn require_same_shape(&mut self, first: ResourceId, other: ResourceId) -> Result<()> {
        let [one, another] = [first, other].map(|array| self.ir.function.resources[array].clone());
        let lead = format!("the arrays of an expression must have one shape, but `{}` ", one.name);
        if one.ty.axes() != another.ty.axes() {
            return Err(Error::new(
                self.ir.span,
                format!("{lead}is a `{}` and `{}` a `{}`", one.ty, another.name, another.ty),
            ));
        }
        let shapes = [first, other].map(|array| self.ir.shape(array));
        let differ = self.binary(Builtin::Ne, shapes[0], shapes[1])?;
        let shown = Piece::Value(Style::default());
        let pieces = vec![
            Piece::Text(format!("{lead}has ")),
            shown.clone(),
            Piece::Text(format!(" and `{}` has ", another.name)),
            shown,
        ];
        self.ir.when(differ, |ir| ir.emit(Op::Fail(Message { pieces, values: shapes.into() })));
        Ok(())
    }
}
