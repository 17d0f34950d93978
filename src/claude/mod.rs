//! Claude Code's settings and hook protocol. Nothing here knows another host.

mod answer;
mod condition;
mod event;
mod faults;
mod front_matter;
mod hook;
mod judge;
mod loaded_hook;
mod managed;
mod matcher;
pub mod permissions;
mod plugins;
mod programs;
mod response;
mod scope;
mod scripts;
mod settings;
mod stop;
mod transcript;

pub use answer::{Decision, Dialect, LostRefusal, Verdict};
pub use condition::Condition;
pub use event::{Agent, HookEvent, Surroundings, ToolCall};
pub use faults::{nothing_named, odd_character};
pub use front_matter::{Owner, OwnerKind};
pub use hook::{Action, Command, Hook, Origin, Plugin, Webhook, label};
pub use judge::{Judge, JudgeKind, JudgeOutcome, ReadAccess};
pub use loaded_hook::{LoadedHook, MARKER_PREFIX, hooks_in};
pub use managed::Managed;
pub use matcher::{JsRegex, Matcher};
pub use plugins::{PluginParts, PluginServer, install_path, plugin_parts, plugin_servers};
pub use response::{Outcome, ToolResult, output_text};
pub use scope::{Scope, has_settings, project_around};
pub use scripts::{Program, ScriptFile};
pub use settings::{Layer, Settings, UserSettings};
pub use stop::StopState;
pub use transcript::{Block, Message, Usage};
