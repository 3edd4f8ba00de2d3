//! What a verb works on, and how it is made ready.

use std::process::ExitCode;
use std::sync::Arc;

use crate::Error;
use crate::config::Options;
use crate::server::{self, Dispatcher};
use crate::toolbox::{Context, Toolbox};
use crate::tools::{Catalog, Commands, ServedProgram};

#[expect(clippy::large_enum_variant, reason = "there is one per process")]
pub(crate) enum Served {
    Commands(ServedProgram),
    /// Tools that come from elsewhere.
    Tools(Arc<dyn Toolbox>),
}

/// Tools that are ready for one use from the shell.
pub(super) struct Ready {
    pub dispatcher: Arc<Dispatcher>,
    /// Present where the tools are a program's commands.
    pub catalog: Option<Arc<Catalog>>,
    pub context: Context,
}

type Started = (Arc<dyn Toolbox>, Option<Arc<Commands>>);

impl Served {
    fn start(self, options: &Options) -> Result<Started, Error> {
        options.check()?;
        match self {
            Self::Commands(served) => {
                Commands::start(served, options).map(|c| (c.clone() as _, Some(c)))
            }
            Self::Tools(toolbox) => match options.first_for_commands() {
                None => Ok((toolbox, None)),
                Some(flag) => Err(Error::new(format!(
                    "{flag} cannot be enforced: these tools come from elsewhere"
                ))
                .hint(format!("leave {flag} out"))),
            },
        }
    }

    pub(super) fn serve(self, options: &Options) -> Result<ExitCode, Error> {
        server::serve(self.start(options)?.0, options).map(|()| ExitCode::SUCCESS)
    }

    /// Learns the tools, hands them to `work`, and cleans up after it.
    pub(super) fn use_once<T: Send>(
        self,
        options: &Options,
        work: impl AsyncFnOnce(&Ready) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let (toolbox, commands) = self.start(options)?;
        let dispatcher = Dispatcher::new(toolbox, options)?;
        server::block_on(|context| async move {
            let outcome = async {
                let catalog = match commands {
                    Some(commands) => Some(learn(&commands, &context).await?),
                    None => None,
                };
                work(&Ready { dispatcher: dispatcher.clone(), catalog, context }).await
            };
            let outcome = outcome.await;
            dispatcher.close().await;
            outcome
        })
    }
}

async fn learn(commands: &Commands, context: &Context) -> Result<Arc<Catalog>, Error> {
    tokio::select! {
        catalog = commands.catalog_with(progress_bar()) => catalog,
        () = context.cancelled() => Err(Error::new("interrupted")),
    }
}

/// Draws on standard error if that is a terminal, and clears the line when dropped.
#[cfg(feature = "wrap")]
fn progress_bar() -> impl FnMut(usize, usize) {
    use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
    let style = ProgressStyle::with_template("learning {bar:30} {pos}/{len} commands");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    move |learned, named| {
        if named > 0 {
            bar.set_length(named as u64);
            bar.set_position(learned as u64);
        }
    }
}

/// An app knows its own commands at once.
#[cfg(not(feature = "wrap"))]
fn progress_bar() -> impl FnMut(usize, usize) {
    |_, _| {}
}
