//! Plain values that the host works out, as lists of scalar operations.

use serde::{Deserialize, Serialize};

use super::SlotId;
use crate::fault::Site;
use crate::interpret::scalar;
use crate::ir::Builtin;
use crate::types::Scalar;

/// A position in a list of terms.
pub type TermId = u32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Formula {
    /// Each refers only to earlier ones.
    pub terms: Vec<Term>,
    /// The first that holds is the step's fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// The scalars of each of the step's results.
    pub results: Vec<Vec<Piece>>,
}

/// One scalar, as its bits widened with zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Term {
    Bits(u64),
    Read {
        slot: SlotId,
        offset: u32,
        scalar: Scalar,
    },
    Extent(SlotId, u8),
    /// The scalar is that of the operands, bar a condition or a shift count. Dividing an integer by
    /// zero yields zero.
    Apply(Builtin, Scalar, Vec<TermId>),
    Convert {
        from: Scalar,
        to: Scalar,
        value: TermId,
    },
}

/// A term, with the byte of a value at which it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Piece {
    pub offset: u32,
    pub scalar: Scalar,
    pub term: TermId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub faults_if: TermId,
    pub site: Site,
    /// The scalars of each of the site's values.
    pub values: Vec<Vec<Piece>>,
    /// What to add to the step's origin.
    pub stage: u32,
}

impl Term {
    pub(crate) fn operands(&self) -> &[TermId] {
        match self {
            Self::Apply(_, _, operands) => operands,
            Self::Convert { value, .. } => std::slice::from_ref(value),
            _ => &[],
        }
    }

    /// The same operation on other terms.
    pub(crate) fn map_operands(&self, mut map: impl FnMut(TermId) -> TermId) -> Term {
        match self {
            Self::Apply(builtin, scalar, operands) => {
                Self::Apply(*builtin, *scalar, operands.iter().copied().map(map).collect())
            }
            Self::Convert { from, to, value } => Self::Convert { from: *from, to: *to, value: map(*value) },
            leaf => leaf.clone(),
        }
    }

    /// Its bits, unless it reads a slot or an operand has none.
    pub(crate) fn evaluate(&self, bits_of: impl Fn(TermId) -> Option<u64>) -> Option<u64> {
        match self {
            Self::Bits(bits) => Some(*bits),
            Self::Read { .. } | Self::Extent(..) => None,
            Self::Convert { from, to, value } => Some(scalar::convert(*from, *to, bits_of(*value)?)),
            Self::Apply(builtin, scalar, operands) => {
                let mut bits = [0; 3];
                for (bits, operand) in bits.iter_mut().zip(operands) {
                    *bits = bits_of(*operand)?;
                }
                Some(scalar::builtin(*builtin, *scalar, &bits[..builtin.arity()]).unwrap_or(0))
            }
        }
    }
}

impl Piece {
    /// Writes each piece's term into a value's bytes.
    pub(crate) fn assemble(pieces: &[Piece], terms: &[u64], bytes: &mut [u8]) {
        for Piece { offset, scalar, term } in pieces {
            scalar::write(*scalar, terms[*term as usize], &mut bytes[*offset as usize..]);
        }
    }
}
