use indexmap::IndexSet;

use crate::ir::Builtin;
use crate::plan::{Term, TermId};
use crate::types::Scalar;

/// Stands for a scalar that only running the task can tell.
pub(crate) const UNKNOWN: TermId = TermId::MAX;
/// Also `false`.
pub(crate) const ZERO: TermId = 0;
pub(crate) const TRUE: TermId = 1;

/// Terms without repeats, so that equal positions mean equal values. Constants are folded.
pub(crate) struct Terms(IndexSet<Term>);

impl Default for Terms {
    fn default() -> Self {
        Self([Term::Bits(0), Term::Bits(1)].into())
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.0[id as usize]
    }
}

impl Terms {
    pub fn add(&mut self, term: Term) -> TermId {
        if let Some(same) = self.shortcut(&term) {
            return same;
        }
        if term.operands().contains(&UNKNOWN) {
            return UNKNOWN;
        }
        let folded = term.evaluate(|operand| self.bits(operand)).map_or(term, Term::Bits);
        self.0.insert_full(folded).0 as TermId
    }

    /// An existing term that this one equals whatever its other operands are.
    fn shortcut(&self, term: &Term) -> Option<TermId> {
        let Term::Apply(builtin, scalar, operands) = term else {
            return None;
        };
        match (builtin, operands.as_slice()) {
            (Builtin::Select, &[TRUE, chosen, _] | &[ZERO, _, chosen]) => Some(chosen),
            (Builtin::Select, &[_, one, other]) if one == other => Some(one),
            _ if scalar.is_float() => None,
            (Builtin::Min | Builtin::Max, &[one, other]) if one == other => Some(one),
            (Builtin::And | Builtin::Mul, [ZERO, _] | [_, ZERO]) => Some(ZERO),
            (Builtin::Or | Builtin::Add, &[ZERO, other] | &[other, ZERO]) => Some(other),
            (Builtin::Mul, &[TRUE, other] | &[other, TRUE]) => Some(other),
            (Builtin::And, &[TRUE, other] | &[other, TRUE]) if *scalar == Scalar::Bool => Some(other),
            (Builtin::Or, [TRUE, _] | [_, TRUE]) if *scalar == Scalar::Bool => Some(TRUE),
            (Builtin::Eq, &[one, other]) if one == other && one != UNKNOWN => Some(TRUE),
            (Builtin::Ne, &[one, other]) if one == other && one != UNKNOWN => Some(ZERO),
            _ => None,
        }
    }

    pub fn bits(&self, id: TermId) -> Option<u64> {
        match self.0.get_index(id as usize)? {
            Term::Bits(bits) => Some(*bits),
            _ => None,
        }
    }

    pub fn as_i32(&self, id: TermId) -> Option<i32> {
        self.bits(id).map(|bits| bits as i32)
    }

    pub fn i32(&mut self, number: i32) -> TermId {
        self.add(Term::Bits((number as u32).into()))
    }

    pub fn apply(&mut self, builtin: Builtin, scalar: Scalar, operands: &[TermId]) -> TermId {
        self.add(Term::Apply(builtin, scalar, operands.to_vec()))
    }

    pub fn not(&mut self, truth: TermId) -> TermId {
        self.apply(Builtin::Not, Scalar::Bool, &[truth])
    }

    pub fn and(&mut self, one: TermId, other: TermId) -> TermId {
        self.apply(Builtin::And, Scalar::Bool, &[one, other])
    }

    pub fn or(&mut self, one: TermId, other: TermId) -> TermId {
        self.apply(Builtin::Or, Scalar::Bool, &[one, other])
    }

    /// Choosing only moves bits, so the widest scalar serves for all.
    pub fn select(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        self.apply(Builtin::Select, Scalar::U64, &[condition, then, otherwise])
    }

    /// The roots and all that they depend on, in order. None may be unknown.
    pub fn slice(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let (mut found, mut next): (IndexSet<_>, _) = (roots.into_iter().collect(), 0);
        while let Some(&id) = found.get_index(next) {
            found.extend(self[id].operands());
            next += 1;
        }
        found.sorted_unstable_by(Ord::cmp).collect()
    }
}
