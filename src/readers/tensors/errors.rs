//! What can be wrong with a file of arrays.

use crate::notice::Notice;

pub fn no_arrays() -> Notice {
    Notice::new("the file holds no arrays").fix("Check that the eval saves its outputs there.")
}

pub fn pickled(what: &str) -> Notice {
    Notice::new(format!("{what}, and pickled data is refused"))
        .cause("Loading a pickle can run any code.")
        .fix("Save arrays of numbers with numpy.savez or safetensors.torch.save_file.")
}

pub fn damaged(how: impl std::fmt::Display) -> Notice {
    Notice::new(format!("the file is damaged: {how}"))
        .fix("Write it again, and check that the eval finishes saving it and the disk has room.")
}

pub fn unsupported(dtype: impl std::fmt::Display) -> Notice {
    Notice::new(format!("elements of type {dtype} cannot be compared"))
        .fix("Save it as f16, bf16, f32, f64, integers or booleans, or leave it out of the file.")
}
