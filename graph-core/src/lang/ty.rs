//! Types as the checker sees them: with references, declarations and unknowns.

use std::sync::Arc;

use super::items::{EnumId, StructId};
use crate::limits::{NESTING, TYPE_PARTS};
use crate::types::Scalar;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    Unknown(usize),
    Scalar(Scalar),
    Vector(Scalar, u8),
    Matrix(u8),
    /// The argument of a const parameter.
    Constant(i32),
    Applied(Head, Arc<[Ty]>),
    /// Of an expression that does not yield.
    Never,
    /// Of something that was reported. It fits everything.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Head {
    Tuple,
    /// Item and length.
    Array,
    Option,
    Handle,
    Sampler,
    Struct(StructId),
    Enum(EnumId),
    /// Element and number of axes.
    NdArray,
    Texture(u8),
    Heap,
    /// The item of a mixed heap.
    Any,
    Reference {
        mutable: bool,
    },
    /// In the prelude: any way to write an index with this many axes.
    Index,
    /// Stands for a type that is past the limits.
    Oversized,
}

impl Ty {
    pub const BOOL: Ty = Ty::Scalar(Scalar::Bool);
    pub const I32: Ty = Ty::Scalar(Scalar::I32);

    pub fn of<const N: usize>(head: Head, arguments: [Ty; N]) -> Ty {
        Ty::Applied(head, arguments.into())
    }

    pub fn unit() -> Ty {
        Ty::of(Head::Tuple, [])
    }

    pub fn array(item: Ty, length: i32) -> Ty {
        Ty::of(Head::Array, [item, Ty::Constant(length)])
    }

    pub fn reference(self, mutable: bool) -> Ty {
        Ty::of(Head::Reference { mutable }, [self])
    }

    pub fn with_components(scalar: Scalar, count: u8) -> Ty {
        if count == 1 { Ty::Scalar(scalar) } else { Ty::Vector(scalar, count) }
    }

    pub fn head(&self) -> Option<Head> {
        match self {
            Ty::Applied(head, _) => Some(*head),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Ty] {
        match self {
            Ty::Applied(_, arguments) => arguments,
            _ => &[],
        }
    }

    pub fn components(&self) -> Option<(Scalar, u8)> {
        match *self {
            Ty::Scalar(scalar) => Some((scalar, 1)),
            Ty::Vector(scalar, count) => Some((scalar, count)),
            _ => None,
        }
    }

    /// What it refers to, and whether it may be written.
    pub fn as_reference(&self) -> Option<(&Ty, bool)> {
        match self {
            Ty::Applied(Head::Reference { mutable }, to) => Some((&to[0], *mutable)),
            _ => None,
        }
    }

    pub fn referent(&self) -> &Ty {
        self.as_reference().map_or(self, |(to, _)| to.referent())
    }

    pub fn is_resource(&self) -> bool {
        matches!(self.head(), Some(Head::NdArray | Head::Texture(_) | Head::Heap))
    }

    pub fn contains(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.arguments().iter().any(|argument| argument.contains(test))
    }

    /// As far as it is known by itself.
    pub fn is_oversized(&self) -> bool {
        Unknowns::default().is_oversized(self)
    }

    pub fn is_known(&self) -> bool {
        !self.contains(&|ty| matches!(ty, Ty::Unknown(_) | Ty::Broken))
    }
}

/// What an unknown type may become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Anything,
    Integer,
    Float,
}

impl Sort {
    /// What a literal is if nothing says otherwise.
    pub fn fallback(self) -> Option<Scalar> {
        match self {
            Sort::Anything => None,
            Sort::Integer => Some(Scalar::I32),
            Sort::Float => Some(Scalar::F32),
        }
    }

    fn admits(self, ty: &Ty) -> bool {
        match (self, ty) {
            (Sort::Anything, _) | (_, Ty::Broken) => true,
            (Sort::Integer, Ty::Scalar(scalar)) => scalar.is_integer(),
            (Sort::Float, Ty::Scalar(scalar)) => scalar.is_float(),
            _ => false,
        }
    }
}

/// The unknown types of one body, and what unification has made of them.
#[derive(Debug, Default)]
pub(super) struct Unknowns(Vec<(Sort, Option<Ty>)>);

impl Unknowns {
    pub fn fresh(&mut self, sort: Sort) -> Ty {
        self.0.push((sort, None));
        Ty::Unknown(self.0.len() - 1)
    }

    /// The type with its outermost layer as far known as it is.
    pub fn shallow<'a>(&'a self, mut ty: &'a Ty) -> Ty {
        while let Ty::Unknown(index) = ty
            && let Some((_, Some(known))) = self.0.get(*index)
        {
            ty = known;
        }
        ty.clone()
    }

    pub fn sort(&self, ty: &Ty) -> Option<Sort> {
        match self.shallow(ty) {
            Ty::Unknown(index) => Some(self.0.get(index).map_or(Sort::Anything, |(sort, _)| *sort)),
            _ => None,
        }
    }

    /// Types share their parts, so a few lines can make one that would take for ever to write out.
    pub fn is_oversized(&self, ty: &Ty) -> bool {
        !self.fits(ty, &mut { TYPE_PARTS }, NESTING)
    }

    fn fits(&self, ty: &Ty, parts: &mut usize, depth: usize) -> bool {
        *parts = parts.saturating_sub(1);
        *parts > 0
            && self.shallow(ty).arguments().iter().all(|argument| depth > 0 && self.fits(argument, parts, depth - 1))
    }

    pub fn deep(&self, ty: &Ty) -> Ty {
        match self.shallow(ty) {
            whole @ Ty::Applied(..) if self.is_oversized(&whole) => Ty::of(Head::Oversized, []),
            whole => self.substituted(&whole),
        }
    }

    fn substituted(&self, ty: &Ty) -> Ty {
        match self.shallow(ty) {
            Ty::Applied(head, arguments) if !arguments.iter().all(Ty::is_known) => {
                Ty::Applied(head, arguments.iter().map(|argument| self.substituted(argument)).collect())
            }
            other => other,
        }
    }

    /// Gives the literals inside their fallback types.
    pub fn settle(&mut self, ty: &Ty) -> Ty {
        match self.deep(ty) {
            Ty::Unknown(index) => self.0[index].1 = self.0[index].0.fallback().map(Ty::Scalar),
            other => other.arguments().iter().for_each(|argument| drop(self.settle(argument))),
        }
        self.deep(ty)
    }

    /// The outermost layer, with a literal's type as it is if nothing says otherwise.
    pub fn assumed(&self, ty: &Ty) -> Ty {
        self.sort(ty).and_then(Sort::fallback).map_or_else(|| self.shallow(ty), Ty::Scalar)
    }

    /// Whether `unify` may succeed. It changes nothing.
    pub fn could_unify(&self, one: &Ty, other: &Ty) -> bool {
        match (self.shallow(one), self.shallow(other)) {
            (Ty::Broken, _) | (_, Ty::Broken) => true,
            (Ty::Unknown(one), Ty::Unknown(other)) => {
                let sorts = [self.0[one].0, self.0[other].0];
                sorts[0] == sorts[1] || sorts.contains(&Sort::Anything)
            }
            (Ty::Unknown(index), ty) | (ty, Ty::Unknown(index)) => self.0[index].0.admits(&ty),
            (Ty::Applied(head, ours), Ty::Applied(other_head, theirs)) => {
                head == other_head
                    && ours.len() == theirs.len()
                    && ours.iter().zip(theirs.iter()).all(|(one, other)| self.could_unify(one, other))
            }
            (one, other) => one == other,
        }
    }

    pub fn settle_all(&mut self) {
        for (sort, known) in &mut self.0 {
            *known = known.take().or(sort.fallback().map(Ty::Scalar));
        }
    }

    pub fn unify(&mut self, one: &Ty, other: &Ty) -> bool {
        match (self.shallow(one), self.shallow(other)) {
            (one, other) if one == other => true,
            // Binding the younger keeps chains short.
            (Ty::Unknown(one), Ty::Unknown(other)) => {
                let (old, young) = (one.min(other), one.max(other));
                let sort = match (self.0[old].0, self.0[young].0) {
                    (Sort::Anything, sort) | (sort, Sort::Anything) => sort,
                    (sort, same) if sort == same => sort,
                    _ => return false,
                };
                (self.0[old].0, self.0[young].1) = (sort, Some(Ty::Unknown(old)));
                true
            }
            (Ty::Unknown(index), ty) | (ty, Ty::Unknown(index)) => {
                let fits = self.0[index].0.admits(&ty) && !self.deep(&ty).contains(&|part| *part == Ty::Unknown(index));
                self.0[index].1 = fits.then_some(ty);
                fits
            }
            (Ty::Broken, ty) | (ty, Ty::Broken) => ty.arguments().iter().all(|part| self.unify(part, &Ty::Broken)),
            (Ty::Applied(head, ours), Ty::Applied(other_head, theirs)) => {
                head == other_head
                    && ours.len() == theirs.len()
                    && ours.iter().zip(theirs.iter()).all(|(one, other)| self.unify(one, other))
            }
            _ => false,
        }
    }
}
