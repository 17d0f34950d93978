//! Restores the names of MCP tools, in which Codex writes `_` for `-`.

use super::files;
use super::table::{OWN, TABLE};
use crate::claude::ToolCall;
use crate::host::Incoming;
use crate::host::changes::Views;
use crate::json::{Fields, LazyObject};
use crate::jsonc::Document;

/// The call under each name that Claude Code may know it by. `None` if it is no MCP call.
pub fn views(incoming: Incoming, name: &str, input: &LazyObject) -> Option<Views> {
    let rest = name.strip_prefix(TABLE.mcp_prefix)?;
    let (server, tool) = rest.split_once(TABLE.mcp_separator)?;
    let mut servers = configured_servers(incoming);
    servers.retain(|known| as_codex_spells(known) == server);
    servers.dedup();
    if servers.is_empty() {
        servers = spellings(server);
    }
    let mut views = Vec::new();
    for server in &servers {
        for tool in spellings(tool) {
            views.push(ToolCall::of_mcp(server, &tool, input.clone()));
        }
    }
    Some(views)
}

pub fn as_codex_spells(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

fn spellings(name: &str) -> Vec<String> {
    let mut names = vec![name.to_owned(), name.replace('_', "-")];
    names.dedup();
    names
}

/// Claude Code's come first, since hooks were written for those.
fn configured_servers(incoming: Incoming) -> Vec<String> {
    let (env, envelope) = (incoming.env, incoming.envelope);
    let mut names = Vec::new();
    let of_claude = Document::value_of(&envelope.project.join(OWN.claude_servers));
    names.extend(
        of_claude
            .entries("mcpServers")
            .map(|(name, _)| name.clone()),
    );
    for (folder, _) in files::layers(env, &envelope.cwd) {
        let config = files::config_in(&folder);
        names.extend(config.entries("mcp_servers").map(|(name, _)| name.clone()));
    }
    names
}
