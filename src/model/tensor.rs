//! An array of numbers, kept in the type that it was stored in.

use bytes::Bytes;
use half::{bf16, f16};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dtype {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Dtype {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Clone)]
pub struct Tensor {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    /// Little-endian, in C order, and exactly as long as the shape says.
    pub data: Bytes,
}

impl Tensor {
    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn elements(&self) -> usize {
        self.data.len() / self.dtype.bytes()
    }

    /// The element at a place in C order.
    #[inline]
    pub fn get(&self, place: usize) -> f64 {
        match self.dtype {
            Dtype::Bool => f64::from(self.data[place] != 0),
            Dtype::U8 => self.data[place].into(),
            Dtype::U16 => u16::from_le_bytes(self.raw(place)).into(),
            Dtype::U32 => u32::from_le_bytes(self.raw(place)).into(),
            Dtype::U64 => u64::from_le_bytes(self.raw(place)) as f64,
            Dtype::I8 => i8::from_le_bytes(self.raw(place)).into(),
            Dtype::I16 => i16::from_le_bytes(self.raw(place)).into(),
            Dtype::I32 => i32::from_le_bytes(self.raw(place)).into(),
            Dtype::I64 => i64::from_le_bytes(self.raw(place)) as f64,
            Dtype::F16 => f16::from_le_bytes(self.raw(place)).into(),
            Dtype::Bf16 => bf16::from_le_bytes(self.raw(place)).into(),
            Dtype::F32 => f32::from_le_bytes(self.raw(place)).into(),
            Dtype::F64 => f64::from_le_bytes(self.raw(place)),
        }
    }

    /// The index of the element at a place in C order, as `numpy.unravel_index` gives it.
    pub fn index(&self, mut place: usize) -> Vec<usize> {
        let mut index = self.shape.clone();
        for axis in index.iter_mut().rev() {
            (place, *axis) = (place / *axis, place % *axis);
        }
        index
    }

    #[inline]
    fn raw<const N: usize>(&self, place: usize) -> [u8; N] {
        self.data.as_chunks().0[place]
    }
}
