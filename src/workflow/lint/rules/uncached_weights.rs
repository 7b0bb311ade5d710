//! Weights that are downloaded again on every run.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Job, Step, Workflow};

pub const RULE: Rule = Rule {
    id: "uncached-weights",
    scope: Scope::GpuSteps,
    cost: "The GPU idles, billed, while the same gigabytes arrive again; and an outage of the hub \
           fails the job.",
    fix: "Keep them with `actions/cache`, keyed on the model's revision, or point `HF_HOME` at a \
          disk that outlives the job.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    if keeps_weights(workflow, job) {
        return Vec::new();
    }
    let downloads = pattern!(concat!(
        r"\b(huggingface-cli|hf|modelscope)\s+download\b|\b(snapshot_download|hf_hub_download)\(",
        r"|from_pretrained\(.[\w-]|\bollama\s+pull\b|\bvllm\s+serve\s+[\w-]+/|\bpretrained=[\w-]+/",
        r"|\b(wget|curl|s3 cp|gsutil cp)\b.*\.(safetensors|gguf|ckpt|pth?|onnx)\b",
        r"|git clone\b.*huggingface\.co"
    ));
    let hit = |step: &Step| {
        let download = downloads.find(&step.script)?.as_str();
        let opening = download.split("  ").next()?;
        let message = format!("`{}` downloads weights and keeps no cache of them", job.id);
        Some(Hit::advice(
            workflow.line_of(step.run(), step.run().line, opening),
            message,
        ))
    };
    job.steps.iter().find_map(hit).into_iter().collect()
}

fn keeps_weights(workflow: &Workflow, job: &Job) -> bool {
    let of_packages =
        pattern!(r"(?i)\b(pip|uv|pypoetry|conda|npm|node_modules|cargo|s?ccache|venv)\b");
    let cached = job.steps.iter().any(|step| {
        step.action().contains("cache")
            && step
                .input("path")
                .lines()
                .any(|path| !of_packages.is_match(path))
    });
    let mounted = job.containers.iter().any(|container| {
        pattern!(r"(?i)(-v|--volume|--mount)[= ]\S*(cache|model|weight|hf|hugging|/mnt|/data)")
            .is_match(&container.options)
    });
    let scopes = [&workflow.root, &job.node]
        .into_iter()
        .chain(job.steps.iter().map(|step| &step.node));
    let on_lasting_disk =
        scopes
            .flat_map(|scope| scope.get("env").entries())
            .any(|(name, folder)| {
                pattern!(r"^(HF_HOME|\w*HUB_CACHE|TRANSFORMERS_CACHE|TORCH_HOME|OLLAMA_MODELS)$")
                    .is_match(name)
                    && !pattern!(r"^(\.|/tmp\b)|github\.workspace|runner\.temp")
                        .is_match(folder.text())
            });
    cached || mounted || on_lasting_disk
}
