//! Safetensors: the length of a JSON header, the header, and then the arrays end to end.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use safetensors::tensor::{Dtype as Stored, Metadata};

use super::errors::{damaged, unsupported};
use crate::model::{Dtype, Tensor};
use crate::notice::Notice;

pub fn recognises(head: &[u8]) -> bool {
    matches!(head, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

pub fn read(mut file: File) -> Result<BTreeMap<String, Tensor>> {
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let mut rest = Vec::new();
    file.read_to_end(&mut rest)?;
    let length = u64::from_le_bytes(length) as usize;
    if length > rest.len() {
        bail!(damaged("it ends inside its header"));
    }
    let mut data = Bytes::from(rest);
    let header: Metadata = serde_json::from_slice(&data.split_to(length)).map_err(damaged)?;
    if header.data_len() != data.len() {
        bail!(damaged(format!(
            "it holds {} bytes of arrays, and its header says {}",
            data.len(),
            header.data_len()
        )));
    }
    let stored: BTreeMap<_, _> = header.tensors().into_iter().collect();
    let mut tensors = BTreeMap::new();
    for (name, info) in stored {
        let tensor = Tensor {
            dtype: dtype(info.dtype).with_context(|| name.clone())?,
            shape: info.shape.clone(),
            data: data.slice(info.data_offsets.0..info.data_offsets.1),
        };
        tensors.insert(name, tensor);
    }
    Ok(tensors)
}

fn dtype(stored: Stored) -> Result<Dtype, Notice> {
    Ok(match stored {
        Stored::BOOL => Dtype::Bool,
        Stored::U8 => Dtype::U8,
        Stored::U16 => Dtype::U16,
        Stored::U32 => Dtype::U32,
        Stored::U64 => Dtype::U64,
        Stored::I8 => Dtype::I8,
        Stored::I16 => Dtype::I16,
        Stored::I32 => Dtype::I32,
        Stored::I64 => Dtype::I64,
        Stored::F16 => Dtype::F16,
        Stored::BF16 => Dtype::Bf16,
        Stored::F32 => Dtype::F32,
        Stored::F64 => Dtype::F64,
        other => return Err(unsupported(other)),
    })
}
