//! Where each client keeps its servers, and how it reads them.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use etcetera::BaseStrategy;
use serde_json::Value;

use super::slot::Format;
use crate::Error;
use crate::text::between_percents;

/// An MCP client whose configuration we can edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(name = "vscode", alias = "vs-code")]
    VsCode,
    #[value(alias = "codex-cli")]
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Windsurf,
    Zed,
    #[value(alias = "copilot-cli")]
    Copilot,
    #[value(name = "opencode", alias = "open-code")]
    OpenCode,
    Kiro,
    Cline,
    Devin,
    /// Print the entry, for any other client
    Json,
}

/// Whose configuration is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Scope {
    /// Yours, for every project
    #[default]
    User,
    /// That of the project in the current folder
    Project,
}

/// What a server's options ask of its client.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    /// It puts questions to the person.
    pub approvals: bool,
    /// A call may stay unanswered for a minute.
    pub long_calls: bool,
}

impl Client {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::VsCode => "VS Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Windsurf => "Windsurf",
            Self::Zed => "Zed",
            Self::Copilot => "Copilot CLI",
            Self::OpenCode => "OpenCode",
            Self::Kiro => "Kiro",
            Self::Cline => "Cline",
            Self::Devin => "Devin",
            Self::Json => "the client",
        }
    }

    /// The top-level key under which servers stand by name.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::VsCode => "servers",
            Self::Codex => "mcp_servers",
            Self::Zed => "context_servers",
            // Its second version also has `mcp.servers`, and still reads this.
            Self::OpenCode => "mcp",
            _ => "mcpServers",
        }
    }

    pub(super) fn format(self) -> Format {
        if self == Self::Codex { Format::Toml } else { Format::Json }
    }

    /// The `type` of its entries, if they have one.
    pub(super) fn transport(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode | Self::VsCode | Self::Copilot => Some("stdio"),
            Self::OpenCode => Some("local"),
            _ => None,
        }
    }

    /// An entry of its file in the shape that most clients have: `command`, `args` and `env`.
    pub(super) fn to_usual(self, mut entry: Value) -> Value {
        if let Some(members) = entry.as_object_mut().filter(|_| self == Self::OpenCode) {
            if let Some((command, args)) =
                members.get("command").and_then(|it| it.as_array()?.split_first())
            {
                members.extend([
                    ("args".to_owned(), args.into()),
                    ("command".to_owned(), command.clone()),
                ]);
            }
            if let Some(env) = members.remove("environment") {
                members.insert("env".to_owned(), env);
            }
        }
        entry
    }

    /// The reverse.
    pub(super) fn to_own(self, mut members: Vec<(String, Value)>) -> Vec<(String, Value)> {
        if self == Self::OpenCode {
            let args: Vec<_> = members.extract_if(.., |(key, _)| key == "args").collect();
            for (key, value) in &mut members {
                match key.as_str() {
                    "command" => {
                        let args =
                            args.iter().filter_map(|(_, args)| args.as_array()).flatten().cloned();
                        *value = [value.take()].into_iter().chain(args).collect();
                    }
                    "env" => *key = "environment".to_owned(),
                    _ => {}
                }
            }
        }
        members
    }

    /// The sign in `text` for which it would put in something else, such as a variable's value.
    pub(super) fn expands(self, text: &str, on_windows: bool) -> Option<char> {
        let after_dollars = || text.split('$').skip(1);
        let has_braced = after_dollars().any(|rest| rest.starts_with('{') && rest.contains('}'));
        let has_bare = after_dollars()
            .any(|rest| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "_{".contains(c)));

        let is_name =
            |it: &str| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        match self {
            Self::ClaudeDesktop | Self::Codex | Self::Zed | Self::Json => None,
            Self::Gemini if on_windows && between_percents(text).any(is_name) => Some('%'),
            Self::Gemini | Self::Copilot => has_bare.then_some('$'),
            Self::OpenCode => (text.contains("{env:") || text.contains("{file:")).then_some('{'),
            _ => has_braced.then_some('$'),
        }
    }

    /// What it cannot do of all that a server `needs`, each with the way out.
    pub(super) fn shortcomings(self, needs: Needs) -> Vec<String> {
        let (title, mut found) = (self.title(), Vec::new());
        if needs.approvals && self == Self::Gemini {
            found.push(format!(
                "{title} cannot ask you on a server's behalf, so a command under --confirm is always refused there; \
                 use --exclude, or rely on its own prompts"
            ));
        }
        if needs.long_calls && matches!(self, Self::ClaudeDesktop | Self::Zed) {
            found.push(format!(
                "{title} gives up on a call after 60 s, and the call is then ended; give --detach-after less than that"
            ));
        }
        found
    }

    /// How its entries refer to a variable of its own environment, if they can.
    pub(super) fn reference(self, name: &str) -> Option<String> {
        match self {
            Self::ClaudeCode | Self::Gemini | Self::Copilot | Self::Kiro => {
                Some(format!("${{{name}}}"))
            }
            Self::Cursor | Self::VsCode | Self::Windsurf | Self::Cline | Self::Devin => {
                Some(format!("${{env:{name}}}"))
            }
            Self::OpenCode => Some(format!("{{env:{name}}}")),
            Self::ClaudeDesktop | Self::Codex | Self::Zed | Self::Json => None,
        }
    }

    /// The key of an entry that lists variables for it to pass on, if there is one.
    pub(super) fn passed_variables_key(self) -> Option<&'static str> {
        (self == Self::Codex).then_some("env_vars")
    }

    /// How its entries refer to the project's folder, if they can.
    pub(super) fn project_reference(self) -> Option<&'static str> {
        matches!(self, Self::Cursor | Self::VsCode).then_some("${workspaceFolder}")
    }

    pub(super) fn project_file(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode | Self::Copilot => Some(".mcp.json"),
            Self::Cursor => Some(".cursor/mcp.json"),
            Self::VsCode => Some(".vscode/mcp.json"),
            Self::Codex => Some(".codex/config.toml"),
            Self::Gemini => Some(".gemini/settings.json"),
            Self::Zed => Some(".zed/settings.json"),
            Self::OpenCode if Path::new("opencode.jsonc").exists() => Some("opencode.jsonc"),
            Self::OpenCode => Some("opencode.json"),
            Self::Kiro => Some(".kiro/settings/mcp.json"),
            Self::Devin => Some(".devin/mcp_config.json"),
            Self::ClaudeDesktop | Self::Windsurf | Self::Cline | Self::Json => None,
        }
    }

    pub(super) fn file(self, scope: Scope, project: &Path) -> Result<PathBuf, Error> {
        if scope == Scope::User || self == Self::Json {
            return self.user_file();
        }
        self.project_file().map(|file| project.join(file)).ok_or_else(|| {
            Error::new(format!("{} has no configuration for a project", self.title()))
                .hint("use --scope user")
        })
    }

    fn user_file(self) -> Result<PathBuf, Error> {
        let homeless = |error| Error::new(format!("{error}")).hint("set HOME");
        // The two differ on macOS alone, where desktop apps use Application Support.
        let desktop = etcetera::base_strategy::choose_native_strategy().map_err(homeless)?;
        let desktop =
            if cfg!(target_os = "macos") { desktop.data_dir() } else { desktop.config_dir() };
        let base = etcetera::choose_base_strategy().map_err(homeless)?;
        let (home, config) = (base.home_dir(), base.config_dir());
        let moved_by = |variable, usual: &Path| folder_in(variable).unwrap_or_else(|| usual.into());

        Ok(match self {
            Self::ClaudeCode => moved_by("CLAUDE_CONFIG_DIR", home).join(".claude.json"),
            Self::ClaudeDesktop => {
                packaged_claude().unwrap_or(desktop).join("Claude/claude_desktop_config.json")
            }
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::VsCode => desktop.join("Code/User/mcp.json"),
            Self::Codex => moved_by("CODEX_HOME", &home.join(".codex")).join("config.toml"),
            Self::Gemini => moved_by("GEMINI_CLI_HOME", home).join(".gemini/settings.json"),
            // Newer builds, under the name Devin Desktop, have moved the file.
            Self::Windsurf => Some(config.join("devin/mcp_config.json"))
                .filter(|moved| moved.exists())
                .unwrap_or_else(|| home.join(".codeium/windsurf/mcp_config.json")),
            Self::Zed if cfg!(target_os = "macos") => home.join(".config/zed/settings.json"),
            Self::Zed => {
                config.join(if cfg!(windows) { "Zed" } else { "zed" }).join("settings.json")
            }
            Self::Copilot => {
                moved_by("COPILOT_HOME", &home.join(".copilot")).join("mcp-config.json")
            }
            Self::OpenCode => {
                let file = moved_by("XDG_CONFIG_HOME", &home.join(".config"))
                    .join("opencode/opencode.json");
                Some(file.with_extension("jsonc")).filter(|it| it.exists()).unwrap_or(file)
            }
            Self::Kiro => home.join(".kiro/settings/mcp.json"),
            Self::Cline => {
                let data = moved_by(
                    "CLINE_DATA_DIR",
                    &moved_by("CLINE_DIR", &home.join(".cline")).join("data"),
                );
                moved_by("CLINE_MCP_SETTINGS_PATH", &data.join("settings/cline_mcp_settings.json"))
            }
            Self::Devin => config.join("devin/mcp_config.json"),
            Self::Json => {
                return Err(Error::new("--client json only prints an entry, and has no file")
                    .hint("remove the entry from your client's configuration by hand"));
            }
        })
    }
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The Windows Store's build of Claude Desktop has a private copy of the roaming folder.
fn packaged_claude() -> Option<PathBuf> {
    let packages = folder_in("LOCALAPPDATA").filter(|_| cfg!(windows))?.join("Packages");
    let mut packages = packages.read_dir().ok()?.flatten();
    let claude =
        packages.find(|package| package.file_name().to_string_lossy().starts_with("Claude_"))?;
    Some(claude.path().join("LocalCache/Roaming"))
}
