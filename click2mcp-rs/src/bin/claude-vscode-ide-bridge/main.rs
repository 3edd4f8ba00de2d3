//! Serves the tools of Claude Code's IDE extension to any MCP client.

mod answer;
mod config;
mod diagnostics;
mod ide;
mod location;
mod lock;
mod privacy;
mod report;
mod socket;
mod tools;
mod workspace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use cli2mcp::McpTools;

use crate::config::Config;
use crate::ide::Ide;
use crate::tools::{diff, edit, read};

const ONE_CLIENT: &str = "VS Code serves one client at a time. The first call to any of these \
    tools disconnects a Claude Code session in that window's terminal from the IDE, until the \
    user runs /ide there.";

/// Serve the tools of Claude Code's IDE extension to any MCP client
///
/// With no command it serves MCP on stdio, for the IDE window that has the current directory open.
#[derive(Parser, McpTools)]
#[command(name = "claude-vscode-ide-bridge", version, after_help = ONE_CLIENT)]
struct Cli {
    /// Report the lock files that match this directory, without connecting (status 1 if none)
    #[arg(long, conflicts_with = "list_tools")]
    #[mcp(skip)]
    check: bool,
    /// Show which tools this configuration switches on, and which it leaves off
    #[arg(long)]
    #[mcp(skip)]
    list_tools: bool,
    #[command(flatten)]
    #[mcp(config)]
    config: Config,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand, McpTools)]
enum Command {
    /// Get the IDE's errors and warnings, one a line, as path:line:column counted from 1
    #[mcp(handler = tools::diagnostics::run, read_only)]
    GetDiagnostics(tools::diagnostics::Args),
    /// List the open editor tabs
    #[mcp(handler = read::open_editors, read_only)]
    GetOpenEditors,
    /// List the folders of the workspace
    #[mcp(handler = read::workspace_folders, read_only)]
    GetWorkspaceFolders,
    /// Get the text that is selected in the active editor
    #[mcp(handler = read::current_selection, read_only)]
    GetCurrentSelection,
    /// Get the text that was selected last, even if its editor is no longer active
    #[mcp(handler = read::latest_selection, read_only)]
    GetLatestSelection,
    /// Tell whether an open document has unsaved changes
    #[mcp(handler = read::document_dirty, read_only)]
    CheckDocumentDirty(tools::Document),
    /// Show the user a proposed change, and wait until they accept or reject it
    ///
    /// Accepting does not always write the file. The result says whether it changed on disk.
    #[mcp(handler = diff::open, read_only = false, destructive)]
    OpenDiff(diff::DiffArgs),
    /// Close every diff tab, which rejects the changes that wait in them
    #[mcp(handler = edit::close_all_diff_tabs, read_only = false, destructive, idempotent)]
    CloseAllDiffTabs,
    /// Close one tab, by its name
    #[mcp(handler = edit::close_tab, name = "close_tab", read_only = false, destructive)]
    CloseTab(edit::TabArgs),
    /// Open a file in the editor, and optionally select text in it
    #[mcp(handler = edit::open_file, read_only = false, destructive = false)]
    OpenFile(edit::OpenFileArgs),
    /// Save an open document's unsaved changes
    #[mcp(handler = edit::save_document, read_only = false, destructive, idempotent)]
    SaveDocument(tools::Document),
    /// Run Python in the Jupyter kernel of the active notebook, with the user's privileges
    #[mcp(handler = edit::execute_code, read_only = false, destructive, open_world)]
    ExecuteCode(edit::CodeArgs),
}

fn main() -> ExitCode {
    let cli = Cli::app()
        .state(Ide::new)
        .bare_tool_names()
        .camel_case()
        .no_hatches()
        .instructions(ONE_CLIENT)
        .enable(|ide, tool| ide.settings.enables(tool))
        .on_exit(|ide| async move { ide.close().await })
        .serve_by_default()
        .parse_or_serve();
    match cli.config.resolve() {
        Ok(settings) if cli.check => report::check(&settings),
        // Every other line was served, or ran its handler.
        Ok(settings) => report::list_tools(&settings),
        Err(error) => error.report(),
    }
}
