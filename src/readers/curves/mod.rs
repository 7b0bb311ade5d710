//! Training logs that are no plain table: TensorBoard's, MLflow's and Megatron's, and the folder
//! of Hugging Face Trainer.

mod events;
pub mod megatron;
mod mlflow;
mod protobuf;
mod tensorboard;
mod trackers;
pub mod trainer;

pub use trackers::Tracked;
