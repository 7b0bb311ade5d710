//! One TensorBoard file: records of a length, its checksum, an `Event` and its checksum.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail};

use super::protobuf::{Wire, fields, varint};
use crate::io::source;
use crate::notice::Notice;
use crate::readers::curve_log::Log;

const HEADER_BYTES: usize = 12;

#[derive(Default)]
pub struct Events {
    /// The first event's time, in seconds.
    pub started: Option<f64>,
    pub scalars: Log,
    /// The file ends inside a record, as it does when its writer was not closed.
    pub is_cut: bool,
}

/// By its first record, or for an empty or damaged file by its name.
pub fn is_events(path: &Path) -> bool {
    let mut header = [0; HEADER_BYTES];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut header));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".tfevents.") || (read.is_ok() && is_sound(&header))
}

pub fn read(path: &Path) -> Result<Events> {
    let failed = |error: io::Error| source::unreadable(path, &error);
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(failed)?);
    let (mut events, mut record, mut offset) = (Events::default(), Vec::new(), 0);
    loop {
        let mut length = HEADER_BYTES as u64;
        for is_header in [true, false] {
            record.clear();
            file.by_ref()
                .take(length)
                .read_to_end(&mut record)
                .map_err(failed)?;
            if (record.len() as u64) < length {
                events.is_cut = !(is_header && record.is_empty());
                return Ok(events);
            }
            if !is_sound(&record) {
                // A Git LFS pointer has an error of its own.
                source::open_text(path)?;
                bail!(
                    Notice::new(format!(
                        "{}: the events are damaged at byte {offset}",
                        path.display()
                    ))
                    .cause("Two processes wrote to one file, or a copy changed its bytes.")
                    .fix("Log from one process, and run it again.")
                );
            }
            offset += length;
            match record.first_chunk() {
                Some(size) if is_header => length = u64::from_le_bytes(*size).saturating_add(4),
                _ => events.add(&record[..record.len() - 4]),
            }
        }
    }
}

/// Whether the bytes end in their own masked CRC-32C.
fn is_sound(bytes: &[u8]) -> bool {
    const TABLE: [u32; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            let (mut crc, mut bit) = (byte as u32, 0);
            while bit < 8 {
                crc = (crc >> 1) ^ ((crc & 1) * 0x82f6_3b78);
                bit += 1;
            }
            table[byte] = crc;
            byte += 1;
        }
        table
    };
    bytes.split_last_chunk().is_some_and(|(data, written)| {
        let add = |crc: u32, byte: &u8| (crc >> 8) ^ TABLE[usize::from(crc as u8 ^ byte)];
        let crc = !data.iter().fold(!0, add);
        crc.rotate_right(15).wrapping_add(0xa282_ead8) == u32::from_le_bytes(*written)
    })
}

impl Events {
    /// The numbers are those of `event.proto` and `summary.proto`.
    fn add(&mut self, event: &[u8]) {
        let (mut step, mut summary) = (0, &[][..]);
        for field in fields(event) {
            match field {
                (1, Wire::Bytes(time)) => self.started = self.started.or(float(time)),
                (2, Wire::Varint(number)) => step = number as i64,
                (5, Wire::Bytes(bytes)) => summary = bytes,
                _ => {}
            }
        }
        for field in fields(summary) {
            let (1, Wire::Bytes(value)) = field else {
                continue;
            };
            let Some((tag, value)) = scalar(value) else {
                continue;
            };
            let tag = String::from_utf8_lossy(tag);
            match self.scalars.get_mut(&*tag) {
                Some(logged) => logged.push(step as f64, value),
                // The hyperparameter plugin writes placeholders that look like scalars.
                None if tag.starts_with("_hparams_") => {}
                None => {
                    (self.scalars.entry(tag.into_owned()).or_default()).push(step as f64, value)
                }
            }
        }
    }
}

fn scalar(value: &[u8]) -> Option<(&[u8], f64)> {
    let (mut tag, mut number) = (None, None);
    for field in fields(value) {
        match field {
            (1, Wire::Bytes(name)) => tag = Some(name),
            (2, Wire::Bytes(simple)) => number = float(simple),
            (8, Wire::Bytes(tensor)) => number = lone_number(tensor),
            _ => {}
        }
    }
    tag.zip(number)
}

/// Of a `TensorProto` that has no dimensions.
fn lone_number(tensor: &[u8]) -> Option<f64> {
    const FLOATS: [u64; 2] = [1, 2];
    let (mut dtype, mut number) = (0, None);
    for field in fields(tensor) {
        match field {
            (1, Wire::Varint(code)) => dtype = code,
            (2, Wire::Bytes(shape)) if !shape.is_empty() => return None,
            (4, Wire::Bytes(content)) if FLOATS.contains(&dtype) => number = float(content),
            (5 | 6, Wire::Bytes(listed)) => number = float(listed),
            (7 | 10, Wire::Bytes(mut listed)) => {
                number = varint(&mut listed).map(|it| it as i64 as f64)
            }
            _ => {}
        }
    }
    number
}

fn float(bytes: &[u8]) -> Option<f64> {
    let single = bytes.try_into().map(|it| f32::from_le_bytes(it).into());
    single.or(bytes.try_into().map(f64::from_le_bytes)).ok()
}
