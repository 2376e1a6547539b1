use half::f16;

use crate::types::Scalar;

/// Any scalar, widened without loss. Only numbers of one kind have a meaningful order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

impl Number {
    /// Reads the scalar at the start of `bytes`.
    pub fn read(scalar: Scalar, bytes: &[u8]) -> Number {
        let size = scalar.size() as usize;
        let mut wide = [0; 8];
        wide[..size].copy_from_slice(&bytes[..size]);
        let bits = u64::from_le_bytes(wide);
        let unused = 64 - 8 * size;
        match scalar {
            Scalar::Bool => Self::Bool(bits != 0),
            Scalar::F16 => Self::Float(f16::from_bits(bits as u16).into()),
            Scalar::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Self::Float(f64::from_bits(bits)),
            _ if scalar.is_signed_integer() => Self::Integer(((bits << unused) as i64 >> unused).into()),
            _ => Self::Integer(bits.into()),
        }
    }

    /// Writes it at the start of `bytes`. Floats round and integers wrap.
    pub fn write(self, scalar: Scalar, bytes: &mut [u8]) {
        let bits = match (scalar, self) {
            (Scalar::Bool, _) => u64::from(self.as_f64() != 0.0),
            (Scalar::F16, _) => f16::from_f64(self.as_f64()).to_bits().into(),
            (Scalar::F32, _) => (self.as_f64() as f32).to_bits().into(),
            (Scalar::F64, _) => self.as_f64().to_bits(),
            (_, Self::Integer(integer)) => integer as u64,
            _ => self.as_f64() as i128 as u64,
        };
        let size = scalar.size() as usize;
        bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Bool(truth) => truth.into(),
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}
