//! Small, careful wrappers around the operating system.

pub mod fault;
pub mod files;
pub mod lock;
pub mod memory;
pub mod plural;
pub mod progress;
pub mod stamp;
pub mod text;
pub mod tokens;
pub mod work;

/// Has the engine run an update, when work on another thread has ended.
pub type Wake = std::sync::Arc<dyn Fn() + Send + Sync>;
