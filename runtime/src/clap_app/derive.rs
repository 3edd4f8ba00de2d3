//! The trait that `#[derive(McpTools)]` implements.

use super::builder::App;
use super::metadata::Metadata;

/// Makes a clap app an MCP server. Derive it, and call [`parse_or_serve`](Self::parse_or_serve)
/// in place of `parse`.
///
/// ```no_run
/// use clap::{Parser, Subcommand};
/// use cli2mcp::McpTools;
///
/// #[derive(Parser, McpTools)]
/// struct Cli {
///     #[command(subcommand)]
///     command: Command,
/// }
///
/// #[derive(Subcommand, McpTools)]
/// enum Command {
///     /// List the items
///     #[mcp(read_only)]
///     List,
///     /// Remove an item
///     #[mcp(destructive)]
///     Remove { id: String },
///     #[mcp(skip)]
///     Tui,
/// }
///
/// let cli = Cli::parse_or_serve(); // `app mcp serve` is now a server
/// ```
///
/// The root type needs the derive. Another type needs it only if it, or a type inside it, has
/// settings.
///
/// # Settings of a command
///
/// These go on a variant, or on the struct that holds a command's arguments.
///
/// | `#[mcp(...)]` | Effect |
/// |---|---|
/// | `skip` | No call reaches the command, or any below it. |
/// | `name = "..."` | The tool's whole name. |
/// | `title = "..."`, `description = "..."` | The tool's title, and its description in place of the doc comment. |
/// | `read_only`, `destructive`, `idempotent`, `open_world` | Annotations; each also takes `= false`. |
/// | `confirm` | The person is asked before the command, or any below it, runs. |
/// | `output = T` | The command prints JSON, which is checked against `T`'s schema. |
/// | `success_codes = [0, 1]` | The exit statuses that count as success. |
/// | `timeout = 30` | The seconds after which a call is ended. |
/// | `pin = "--json"` | A flag that every call sends and no caller sees. It may be repeated. |
/// | `handler = function` | Runs the command in the server's process; see [`Call`](crate::Call). |
///
/// # Settings of a field
///
/// | `#[mcp(...)]` | Effect |
/// |---|---|
/// | `skip` | No call can set the argument. It also applies to a flattened field. |
/// | `config` | The server's owner sets it, before `mcp`, and no call can. It also applies to a flattened field. |
/// | `name = "..."`, `description = "..."` | The parameter's name, and its description. |
/// | `pin`, `pin = "value"` | Every call sends the flag or the value, and no caller sees it. |
/// | `secret` | The value is kept out of audit logs, and the default out of the schema. |
/// | `schema`, `schema = T` | The parameter has the schema of the field's type, or of `T`; see [`parse_json`](crate::parse_json). |
#[diagnostic::on_unimplemented(note = "add `#[derive(cli2mcp::McpTools)]` to `{Self}`")]
pub trait McpTools {
    #[doc(hidden)]
    fn metadata(metadata: &mut Metadata);

    /// Parses the command line as [`clap::Parser::parse`] does, unless it starts with `mcp` or
    /// names a command that has a handler. Those are carried out here, and the process exits.
    fn parse_or_serve() -> Self
    where
        Self: clap::Parser,
    {
        Self::app().parse_or_serve()
    }

    /// Like [`parse_or_serve`](Self::parse_or_serve), in place of [`clap::Parser::try_parse`].
    ///
    /// # Errors
    /// As for `try_parse`, help and the version included.
    fn try_parse_or_serve() -> Result<Self, clap::Error>
    where
        Self: clap::Parser,
    {
        Self::app().try_parse_or_serve()
    }

    /// The app, to configure before [`App::parse_or_serve`].
    fn app() -> App<Self>
    where
        Self: clap::Parser,
    {
        App::new(Self::command(), Self::metadata, Self::from_arg_matches_mut)
    }
}

impl<T: McpTools> McpTools for Box<T> {
    fn metadata(metadata: &mut Metadata) {
        T::metadata(metadata);
    }
}
