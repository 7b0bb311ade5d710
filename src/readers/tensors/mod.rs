//! `.npy`, `.npz` and safetensors files.

mod errors;
mod npy;
mod npz;
mod read;
mod safetensors;

pub use read::{UNNAMED, read};
