//! What the machine itself says of its GPUs. That explains a failure and never causes one: WSL and
//! Jetson have working GPUs without the usual device nodes, and Windows has none at all.

#[derive(Debug, Default)]
pub struct Host {
    pub in_container: bool,
    pub has_card: bool,
    pub has_nouveau: bool,
    /// The version of NVIDIA's kernel module, when it is loaded.
    pub module: Option<String>,
    /// The device node through which the driver is reached.
    pub node: Option<&'static str>,
    pub node_is_forbidden: bool,
    /// `CUDA_VISIBLE_DEVICES`.
    pub mask: Option<String>,
}

pub const WSL_NODE: &str = "/dev/dxg";

pub(super) fn mask() -> Option<String> {
    std::env::var_os("CUDA_VISIBLE_DEVICES").map(|mask| mask.to_string_lossy().into_owned())
}
