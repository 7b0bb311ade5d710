//! Recognising things by the words that workflows use for them.

use crate::pattern::pattern;

/// Whether a name has this word, in any case, between punctuation.
pub fn has_word(name: &str, word: &str) -> bool {
    (name.split(|c: char| !c.is_ascii_alphanumeric())).any(|own| own.eq_ignore_ascii_case(word))
}

/// Whether a runner's label or a machine type names a GPU: the word itself, a vendor, a card
/// (`2xh100`, `L40Sx8`) or a cloud's family (`g4dn.xlarge`).
pub fn names_gpu(label: &str) -> bool {
    let label = pattern!(r"(?i)\b(no|non|without)[-_]?(gpu|cuda)").replace_all(label, "");
    let gpu = pattern!(concat!(
        r"(?i)gpu|cuda|nvidia|(^|[^a-z0-9])(\d+x?)?(",
        r"tesla|dgx|rtx\w*|gtx\w*|t4|l4|l20|l40s?|a10g?|a30|a40|[pv]100|[ah][18]00|h20|g?[hb][23]00",
        r"|a[2456]000|[345]0[6-9]0(ti)?|xpu",
        r"|g4dn|(g5g?|g6e?|p3|p4de?|p5e?n?)[-._]\d*x?large|standard_n[cdv]\w+",
        r")(x\d+)?($|[^a-z0-9])"
    ));
    gpu.is_match(&label) || names_amd_gpu(&label)
}

/// Whether a label, a model or an image is for one of AMD's GPUs. `amd64` is a CPU.
pub fn names_amd_gpu(name: &str) -> bool {
    let amd = pattern!(concat!(
        r"(?i)rocm|radeon|instinct|amd[-_ ]?gpu",
        r"|(^|[^a-z0-9])(\d+x?)?(mi[1-4]\d\d[ax]?|gfx\d{2,4}[a-z]?)(x\d+)?($|[^a-z0-9])"
    ));
    amd.is_match(name)
}

/// Whether a label names a GPU that GitHub does not host, which is any but the T4.
pub fn names_unhosted_gpu(label: &str) -> bool {
    names_gpu(&pattern!(r"(?i)gpu|cuda|nvidia|tesla|t4").replace_all(label, "-"))
}

/// Whether a label is one of GitHub's own, none of which has a GPU.
pub fn is_standard_runner(label: &str) -> bool {
    pattern!(r"(?i)^(ubuntu|windows|macos)-(latest|slim|[\d.]+)(-(arm|intel|x?large))?$")
        .is_match(label)
}

/// Whether a ref or a script names a pull request's own commit.
pub fn names_the_head(text: &str) -> bool {
    pattern!(r"(?i)head[._](sha|ref|branch|commit)|merge_commit_sha|\bpull/|gh pr checkout")
        .is_match(text)
}

pub fn names_windows(label: &str) -> bool {
    pattern!(r"(?i)(^|[^a-z0-9])win(dows)?\d*($|[^a-z0-9])").is_match(label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpu_labels_are_told_from_their_lookalikes() {
        let gpus = "gpu 4-core-ubuntu-gpu-t4 pool-2xh100 L20x8 aws-g5-4xlarge g4dn.xlarge rtx4090 \
                    linux-mi300-1 mi355x gfx90a linux.idc.xpu Standard_NC6s_v3 A10G";
        for label in gpus.split_whitespace() {
            assert!(names_gpu(label), "{label}");
        }
        let others =
            "self-hosted linux.4xlarge no-gpu t4g.small c6g.xlarge html4 arm64 amd64 p3 a1000";
        for label in others.split_whitespace() {
            assert!(!names_gpu(label), "{label}");
        }
    }
}
