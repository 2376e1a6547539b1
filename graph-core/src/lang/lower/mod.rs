//! Checked code to the IR.
//!
//! References leave no trace: one stands for what it refers to, and a function is lowered once for
//! each way in which its references arrive. A kernel is lowered as one function in segments, which
//! `outline` then makes into tasks.

mod branches;
mod builder;
mod calls;
mod element_wise;
mod exprs;
mod intrinsics;
mod jumps;
mod kernel;
mod loops;
mod operators;
mod outline;
mod passing;
mod patterns;
mod ranges;
mod sweep;

use std::rc::Rc;
use std::sync::Arc;

pub(super) use self::calls::{function, naturally};
pub(super) use self::element_wise::expression;
pub(super) use self::kernel::kernel;
pub(super) use self::passing::Passing;

use self::builder::Builder;
use self::jumps::OpenLoop;
use self::kernel::Tasks;
use super::Compiler;
use super::check::tree::{Body, Expr};
use super::error::Result;
use super::syntax::ast::Name;
use super::ty::Ty;
use crate::ir::{Function, LocalId, Op, Place, ResourceId, Span, ValueId};
use crate::types::Type;

/// A function that takes nothing and returns the constant.
pub(super) fn constant(compiler: &mut Compiler, body: &Arc<Body>) -> Result<Function> {
    Lowerer::new(compiler, "constant", body.value.span, body).finish()
}

/// What an expression or a variable stands for.
#[derive(Clone)]
enum Held {
    Value(ValueId),
    Place(Place),
    Resource(ResourceId),
    /// An argpack, or a tuple with references in it.
    Group(Rc<[(Name, Held)]>),
    /// Something of no size, or something that does not yield.
    Unit,
}

struct Lowerer<'c> {
    compiler: &'c mut Compiler,
    ir: Builder,
    frame: Frame,
    /// The IR's loops around the instruction being written.
    loops: Vec<OpenLoop>,
    /// The latest choice's value, with the local that it was read from.
    chosen: Option<(ValueId, LocalId)>,
    tasks: Tasks,
}

/// The body being lowered: the function's own, or a built-in one that is being inlined.
struct Frame {
    body: Arc<Body>,
    variables: Vec<Held>,
    /// How many inlined calls are around it.
    depth: usize,
}

impl Frame {
    fn new(body: &Arc<Body>, depth: usize) -> Self {
        Self { body: body.clone(), variables: vec![Held::Unit; body.variables.len()], depth }
    }
}

impl<'c> Lowerer<'c> {
    fn new(compiler: &'c mut Compiler, name: &str, span: Span, body: &Arc<Body>) -> Self {
        let (ir, frame) = (Builder::new(name, span), Frame::new(body, 0));
        Self { compiler, ir, frame, loops: Vec::new(), chosen: None, tasks: Tasks::default() }
    }

    /// Lowers the body, whose parameters are bound, and returns its value.
    fn finish(mut self) -> Result<Function> {
        let body = self.frame.body.clone();
        self.ir.function.result = self.stored_type(&body.result)?;
        self.return_value(&body.value)?;
        let mut block = self.ir.swap_block(Vec::new());
        block.pop_if(|last| last.op == Op::Return { value: None });
        sweep::sweep(&mut block);
        Ok(Function { body: block, ..self.ir.function })
    }

    fn ty(&self, ty: &Ty) -> Ty {
        self.frame.body.unknowns.deep(ty)
    }

    fn plain_type(&mut self, ty: &Ty) -> Result<Type> {
        self.compiler.plain_type(self.frame.body.unknowns.deep(ty).referent(), self.ir.span)
    }

    /// `None` if it takes no room.
    fn stored_type(&mut self, ty: &Ty) -> Result<Option<Type>> {
        Ok(Some(self.plain_type(ty)?).filter(|plain| plain.stored_as().is_some() || plain.size() > 0))
    }

    fn zero(&mut self, ty: &Ty) -> Result<Held> {
        Ok(self.stored_type(ty)?.map_or(Held::Unit, |ty| Held::Value(self.ir.zero(ty))))
    }

    /// The plain data that it is or refers to.
    fn load(&mut self, held: Held) -> Option<ValueId> {
        match held {
            Held::Value(value) => Some(value),
            Held::Place(place) => Some(self.ir.load(place)),
            Held::Resource(_) | Held::Group(_) | Held::Unit => None,
        }
    }

    /// Evaluates an expression of a plain type, or a reference to one.
    fn value(&mut self, expr: &Expr) -> Result<ValueId> {
        let held = self.eval(expr)?;
        match self.load(held) {
            Some(value) => Ok(value),
            None => self.plain_type(&expr.ty).map(|ty| self.ir.zero(ty)),
        }
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<ValueId>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    /// Built-in code has no lines of its own, so its instructions keep the span of the call.
    fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.ir.span;
        self.ir.span = if span.source.is_some() { span } else { outer };
        let result = super::with_stack(|| work(self));
        self.ir.span = outer;
        result
    }

    /// Writes a block inside the present one.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(crate::ir::Block, T)> {
        let outer = std::mem::take(&mut self.ir.block);
        let result = work(self);
        Ok((self.ir.swap_block(outer), result?))
    }
}
