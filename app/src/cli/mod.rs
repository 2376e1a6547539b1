//! The command line. Each command is a file; none knows more of a graph than the runtime tells.

mod arguments;
mod bench;
mod check;
mod compile;
mod devices;
mod documents;
mod export;
mod failure;
mod format;
mod new;
mod panics;
mod progress;
mod run;
mod saves;
mod summary;
mod terminal;
mod test;
mod watch;
mod web;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use weft_graph::Diagnostic;

use arguments::{Arguments, Command};
use failure::{Failure, Outcome};
use terminal::Terminal;
use watch::Watched;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let terminal = Terminal::new(arguments.json);
    let outcome = match &arguments.command {
        // Windows can be opened only on the main thread.
        None => open_editor(arguments.file.as_deref(), arguments.device.as_deref()),
        Some(command) => panics::guard(|| perform(command, &terminal)),
    };
    outcome.map_or_else(|failure| terminal.fail(&failure).into(), |()| ExitCode::SUCCESS)
}

fn perform(command: &Command, terminal: &Terminal) -> Outcome {
    match command {
        Command::Run(options) if options.watch => watch::repeat(terminal, |files| run::run(options, files, terminal)),
        Command::Run(options) => run::run(options, &mut Watched::default(), terminal),
        Command::Check(options) => check::check(options, terminal),
        Command::Bench(options) => bench::bench(options, terminal),
        Command::Export(options) => export::export(options, terminal),
        Command::Ir(options) => export::print_ir(options, terminal),
        Command::Test(options) => test::test(options, terminal),
        Command::Fmt(options) => format::format(options, terminal),
        Command::Devices => devices::list(terminal),
        Command::New(options) => new::create(options, terminal),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "weft", &mut script);
            terminal.write(&String::from_utf8_lossy(&script))
        }
    }
}

fn open_editor(file: Option<&Path>, device: Option<&str>) -> Outcome {
    if let Some(word) = file.filter(|file| file.extension().is_none() && !file.exists()).and_then(Path::to_str) {
        let commands = Arguments::command();
        let error = Diagnostic::new(format!("there is no command or file `{word}`")).help("see `weft --help`");
        return Err(Failure::usage(error.did_you_mean(word, commands.get_subcommands().map(clap::Command::get_name))));
    }
    panics::report_at_once();
    run_editor(file, device)
}

#[cfg(feature = "editor")]
fn run_editor(file: Option<&Path>, device: Option<&str>) -> Outcome {
    Ok(crate::editor::open(file, device)?)
}

#[cfg(not(feature = "editor"))]
fn run_editor(_: Option<&Path>, _: Option<&str>) -> Outcome {
    Err(Failure::usage(Diagnostic::new("this `weft` was built without the editor").help("see `weft --help`")))
}
