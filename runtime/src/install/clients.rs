//! Where each client keeps its servers, and how it reads them.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use etcetera::BaseStrategy;

use crate::Error;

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
        }
    }

    /// The top-level key under which servers stand by name.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::VsCode => "servers",
            Self::Codex => "mcp_servers",
            Self::Zed => "context_servers",
            _ => "mcpServers",
        }
    }

    /// Whether its entries say `"type": "stdio"`.
    pub(super) fn names_transport(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::VsCode)
    }

    /// Whether it would put a variable's value in place of some part of `text`.
    pub(super) fn expands(self, text: &str) -> bool {
        let mut after_dollars = text.split('$').skip(1);
        match self {
            Self::ClaudeDesktop | Self::Codex | Self::Zed => false,
            Self::Gemini => after_dollars.any(|rest| {
                rest.starts_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '{'))
            }),
            _ => after_dollars.any(|rest| rest.starts_with('{') && rest.contains('}')),
        }
    }

    /// How its entries refer to a variable of its own environment, if they can.
    pub(super) fn reference(self, name: &str) -> Option<String> {
        match self {
            Self::ClaudeCode | Self::Gemini => Some(format!("${{{name}}}")),
            Self::Cursor | Self::VsCode | Self::Windsurf => Some(format!("${{env:{name}}}")),
            Self::ClaudeDesktop | Self::Codex | Self::Zed => None,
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
            Self::ClaudeCode => Some(".mcp.json"),
            Self::Cursor => Some(".cursor/mcp.json"),
            Self::VsCode => Some(".vscode/mcp.json"),
            Self::Codex => Some(".codex/config.toml"),
            Self::Gemini => Some(".gemini/settings.json"),
            Self::Zed => Some(".zed/settings.json"),
            Self::ClaudeDesktop | Self::Windsurf => None,
        }
    }

    pub(super) fn file(self, scope: Scope, project: &Path) -> Result<PathBuf, Error> {
        if scope == Scope::User {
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
