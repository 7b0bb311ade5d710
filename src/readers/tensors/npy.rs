//! NumPy's `.npy`. The header is never trusted: memory grows only with the bytes that are there.

use std::io::Read;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex_lite::Regex;

use super::errors::{damaged, pickled, unsupported};
use crate::model::{Dtype, Tensor};
use crate::notice::Notice;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// One entry of the header's Python dictionary. Of a record type, only the bracket is taken.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"['"](\w+)['"]\s*:\s*(?:['"]([^'"]*)['"]|\(([^)]*)\)|(\w+|\[))"#)
        .expect("the pattern is valid")
});

struct Header {
    dtype: Dtype,
    big_endian: bool,
    fortran_order: bool,
    shape: Vec<usize>,
}

pub fn read(mut source: impl Read) -> Result<Tensor> {
    let header = Header::parse(&header_text(&mut source)?)?;
    let width = header.dtype.bytes();
    let size = (header.shape.iter()).try_fold(width, |size, &axis| size.checked_mul(axis));
    let size = size.ok_or_else(|| damaged("its shape is impossibly large"))?;
    let mut data = take(&mut source, size, "array")?;
    // Reaching the end is also what checks a zip entry's CRC.
    if source.read(&mut [0]).map_err(damaged)? > 0 {
        bail!(
            Notice::new("more data follows the array")
                .fix("Save one array in a .npy file, or several with numpy.savez.")
        );
    }
    if header.big_endian {
        data.chunks_exact_mut(width).for_each(<[u8]>::reverse);
    }
    if header.fortran_order && size > 0 {
        data = in_c_order(&data, &header.shape, width);
    }
    Ok(Tensor {
        dtype: header.dtype,
        shape: header.shape,
        data: data.into(),
    })
}

fn take(source: &mut impl Read, size: usize, part: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let found = source.take(size as u64).read_to_end(&mut bytes);
    let found = found.map_err(damaged)?;
    if found < size {
        bail!(damaged(format!(
            "it ends after {found} of the {size} bytes of its {part}"
        )));
    }
    Ok(bytes)
}

fn header_text(source: &mut impl Read) -> Result<String> {
    let length_bytes = match take(source, 8, "header")?.strip_prefix(MAGIC) {
        Some([1, _]) => 2,
        Some([2 | 3, _]) => 4,
        _ => bail!(damaged("it is not .npy of version 1, 2 or 3")),
    };
    let length = take(source, length_bytes, "header")?;
    let length = (length.iter().rev()).fold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > usize::from(u16::MAX) {
        bail!(damaged(format!("its header claims {length} bytes")));
    }
    Ok(String::from_utf8_lossy(&take(source, length, "header")?).into_owned())
}

impl Header {
    fn parse(text: &str) -> Result<Self, Notice> {
        let unreadable = |key: &str| damaged(format!("its header has no valid `{key}`"));
        let value = |key: &str| {
            let entry = ENTRY.captures_iter(text).find(|entry| &entry[1] == key);
            let value = entry.and_then(|entry| entry.iter().flatten().last());
            (value.map(|value| value.as_str())).ok_or_else(|| unreadable(key))
        };
        let descr = value("descr")?;
        // Python 2 wrote a long integer as `3L`.
        let axes = (value("shape")?.split_terminator(','))
            .map(|axis| axis.trim().trim_end_matches('L'))
            .filter(|axis| !axis.is_empty());
        let shape: Result<_, _> = axes.map(str::parse).collect();
        Ok(Self {
            dtype: dtype(descr.trim_start_matches(['<', '>', '|', '=']))?,
            big_endian: descr.starts_with('>'),
            fortran_order: match value("fortran_order")? {
                "True" => true,
                "False" => false,
                _ => return Err(unreadable("fortran_order")),
            },
            shape: shape.map_err(|_| unreadable("shape"))?,
        })
    }
}

fn dtype(code: &str) -> Result<Dtype, Notice> {
    Ok(match code {
        "b1" => Dtype::Bool,
        "u1" => Dtype::U8,
        "u2" => Dtype::U16,
        "u4" => Dtype::U32,
        "u8" => Dtype::U64,
        "i1" => Dtype::I8,
        "i2" => Dtype::I16,
        "i4" => Dtype::I32,
        "i8" => Dtype::I64,
        "f2" => Dtype::F16,
        "f4" => Dtype::F32,
        "f8" => Dtype::F64,
        // NumPy has no code for the bfloat16 of JAX and ml_dtypes, and saves it as two raw bytes.
        "V2" => Dtype::Bf16,
        _ => {
            return Err(match code.chars().next() {
                Some('O') => pickled("the array holds Python objects"),
                Some('U' | 'S') => unsupported("text"),
                Some('c') => unsupported("complex"),
                Some('[') => unsupported("record"),
                _ => unsupported(format!("{code:.16}")),
            });
        }
    })
}

fn in_c_order(fortran: &[u8], shape: &[usize], width: usize) -> Vec<u8> {
    let mut axes = Vec::new();
    let mut stride = width;
    for &length in shape {
        axes.push((0, length, stride));
        stride *= length;
    }
    let mut ordered = Vec::with_capacity(fortran.len());
    let mut offset = 0;
    while ordered.len() < fortran.len() {
        ordered.extend_from_slice(&fortran[offset..offset + width]);
        for (index, length, stride) in axes.iter_mut().rev() {
            *index += 1;
            offset += *stride;
            if index < length {
                break;
            }
            offset -= *length * *stride;
            *index = 0;
        }
    }
    ordered
}
