//! What a verb works on, and how it is made ready.

use std::process::ExitCode;
use std::sync::Arc;

use super::progress::ProgressLine;
use crate::Error;
use crate::config::{Resolved, ServerSettings};
use crate::server::{self, Dispatcher};
use crate::toolbox::{Context, Roots, Tool, Toolbox};
use crate::tools::{Catalog, Commands, ProgramSet, Programs, ServedProgram, ToolRequest, Toolset};

#[expect(clippy::large_enum_variant, reason = "there is one per process")]
pub(crate) enum Served {
    Commands(ServedProgram),
    Set(Programs),
    /// Tools that come from elsewhere.
    Tools(Arc<dyn Toolbox>),
}

/// Tools that are ready for one use from the shell.
pub(super) struct Ready {
    pub dispatcher: Arc<Dispatcher>,
    /// Present where the tools, or those that were asked for, are one program's commands.
    pub toolset: Option<Arc<Toolset>>,
    pub set: Option<Arc<ProgramSet>>,
    pub context: Context,
}

/// What is served, with its settings.
pub(super) struct Prepared {
    pub served: Served,
    pub settings: Resolved,
}

struct Started {
    toolbox: Arc<dyn Toolbox>,
    /// The same, where the tools are a program's commands.
    commands: Option<Arc<Commands>>,
    set: Option<Arc<ProgramSet>>,
    server: ServerSettings,
}

impl Prepared {
    /// With `works_ahead`, it goes on to learn what nobody has asked for.
    fn start(self, works_ahead: bool) -> Result<Started, Error> {
        let Resolved { server, commands, command_flag } = self.settings;
        match (self.served, command_flag) {
            (Served::Commands(program), _) => {
                let commands = Commands::start(program, commands, works_ahead)?;
                Ok(Started {
                    toolbox: commands.clone(),
                    commands: Some(commands),
                    set: None,
                    server,
                })
            }
            (Served::Set(programs), _) => {
                let set = ProgramSet::start(programs, works_ahead)?;
                Ok(Started { toolbox: set.clone(), commands: None, set: Some(set), server })
            }
            (Served::Tools(toolbox), None) => {
                Ok(Started { toolbox, commands: None, set: None, server })
            }
            (Served::Tools(_), Some(flag)) => Err(Error::new(format!(
                "{flag} cannot be enforced: these tools come from elsewhere"
            ))
            .hint(format!("leave {flag} out"))),
        }
    }

    pub fn serve(self) -> Result<ExitCode, Error> {
        let Started { toolbox, server: settings, .. } = self.start(true)?;
        if settings.http.is_some() {
            toolbox.set_roots(&Roots::Known(Vec::new()));
        }
        server::serve(toolbox, &settings).map(|()| ExitCode::SUCCESS)
    }

    /// Whether the first word of `path` is one of the program's commands. Only an interruption is an error.
    #[cfg(feature = "wrap")]
    pub fn knows_start_of(self, path: &[String]) -> Result<bool, Error> {
        let Ok(Started { commands: Some(commands), .. }) = self.start(false) else {
            return Ok(false);
        };
        commands.set_roots(&Roots::Known(Vec::new()));
        let request = ToolRequest { name: &path.join(" "), arguments: &Default::default() };
        server::block_on(async |context| match learn(&commands, Some(request), &context).await {
            Ok(toolset) => Ok(toolset.catalog.program.root.subcommand(&path[0]).is_some()),
            Err(error) if context.is_cancelled() => {
                commands.close().await;
                Err(error)
            }
            Err(_) => Ok(false),
        })
    }

    /// Learns the tools that `request` needs, or all, hands them to `work`, and cleans up after it.
    pub fn use_once<T: Send>(
        self,
        request: Option<ToolRequest<'_>>,
        work: impl AsyncFnOnce(&Ready) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let Started { toolbox, commands, set, server: settings } = self.start(false)?;
        toolbox.set_roots(&Roots::Known(Vec::new()));
        let dispatcher = Dispatcher::new(toolbox, &settings)?;
        server::block_on(|context| async move {
            let outcome = async {
                let routed = set
                    .as_ref()
                    .zip(request)
                    .and_then(|(set, request)| Some((request.name, set.route(request).ok()?)));
                let toolset = match (&commands, &routed) {
                    (Some(commands), _) => Some(learn(commands, request, &context).await?),
                    (_, Some((name, (member, arguments)))) => {
                        Some(learn(member, Some(ToolRequest { name, arguments }), &context).await?)
                    }
                    _ => None,
                };
                work(&Ready { dispatcher: dispatcher.clone(), toolset, set: set.clone(), context })
                    .await
            };
            let outcome = outcome.await;
            dispatcher.close().await;
            outcome
        })
    }
}

impl Ready {
    /// The tools as far as they are learned.
    pub async fn listing(&self) -> Result<Arc<[Tool]>, Error> {
        match self.toolset.as_ref().filter(|_| self.set.is_none()) {
            Some(toolset) => Ok(toolset.listing().tools.clone()),
            None => self.dispatcher.toolbox.list().await.map_err(Error::new),
        }
    }

    pub fn catalog(&self) -> Option<&Catalog> {
        self.toolset.as_ref().map(|toolset| &toolset.catalog)
    }
}

async fn learn(
    commands: &Commands,
    request: Option<ToolRequest<'_>>,
    context: &Context,
) -> Result<Arc<Toolset>, Error> {
    let mut line = ProgressLine::default();
    tokio::select! {
        toolset = commands.toolset_for(request) => toolset,
        never = commands.report_progress(|it| line.show(it)), if request.is_none() => match never {},
        () = context.cancelled() => Err(Error::new("interrupted")),
    }
}
