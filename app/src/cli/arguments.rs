//! The commands and options, with their help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint, value_parser};

const EXAMPLES: &str = "\
Examples:
  weft                                      open the editor on an example
  weft new waves.ron                        start a document
  weft waves.ron                            edit it
  weft run waves.ron --save image=out.png   run it without a window

Exit status: 0 success, 1 a wrong document, wrong data or a failed test, 2 wrong usage,
3 a fault while running.";

const RUN_EXAMPLES: &str = "\
Examples:
  weft run blur.ron --set photo=in.jpg --set radius=4.0 --save image=out.png
  weft run cloth.ron --frames 240 --save image=frames/%04d.png
  weft run scene.ron --set 'scene.camera.eye=vec3(0.0, 1.0, 5.0)' --json
  weft run exported/ --device gpu";

const CHECK_EXAMPLES: &str = "\
Examples:
  weft check cloth.ron forces.weft
  weft check . --json";

const BENCH_EXAMPLES: &str = "\
Examples:
  weft bench fluid.ron --set size=1024
  weft bench fluid.ron --no-opt --json";

const EXPORT_EXAMPLES: &str = "\
Examples:
  weft export fluid.ron --to fluid/
  weft export fluid.ron --to site/ --web
  weft export fluid.ron --native --heap-group 3 --json";

const IR_EXAMPLES: &str = "\
Examples:
  weft ir fluid.ron --no-opt
  weft ir fluid.ron > fluid.ir && weft run fluid.ir";

const TEST_EXAMPLES: &str = "\
Examples:
  weft test .
  weft test cloth.ron --graph test_energy --device cpu";

const FMT_EXAMPLES: &str = "\
Examples:
  weft fmt cloth.ron
  weft fmt . --check";

const NEW_EXAMPLES: &str = "\
Examples:
  weft new waves.ron
  weft new --list
  weft new mine.ron --example fractal";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  weft completions bash > ~/.local/share/bash-completion/completions/weft
  weft completions fish > ~/.config/fish/completions/weft.fish";

/// A node-graph editor for GPU compute. Without a command, it opens the editor.
#[derive(Parser)]
#[command(name = "weft", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    /// The document to edit
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Where the editor runs graphs: cpu, or part of a name from `weft devices`
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<String>,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a graph and print its outputs
    #[command(after_help = RUN_EXAMPLES)]
    Run(Run),
    /// Report every error in every graph; needs no GPU
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Check),
    /// Time frames, in all and node by node
    #[command(after_help = BENCH_EXAMPLES)]
    Bench(Bench),
    /// Write a graph's steps and shaders, for other programs to run
    #[command(after_help = EXPORT_EXAMPLES)]
    Export(Export),
    /// Print a graph's IR as text
    #[command(after_help = IR_EXAMPLES)]
    Ir(Target),
    /// Run each graph named test_*; it passes if all its outputs are true
    #[command(after_help = TEST_EXAMPLES)]
    Test(Test),
    /// Rewrite documents in the canonical form, which is what the editor saves
    #[command(after_help = FMT_EXAMPLES)]
    Fmt(Fmt),
    /// List the devices, with their features and limits
    Devices,
    /// Start a document, from a small template or from an example
    #[command(after_help = NEW_EXAMPLES)]
    New(New),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
}

/// A graph, and how to compile it.
#[derive(Args)]
pub struct Target {
    /// A document, a file of IR text, or the folder of an export
    #[arg(value_hint = ValueHint::AnyPath)]
    pub file: PathBuf,
    /// Use this graph instead of `main`
    #[arg(long, value_name = "NAME")]
    pub graph: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct Settings {
    /// auto (the best there is), gpu (any adapter), cpu (the interpreter), or part of a device's name
    #[arg(long, default_value = "auto")]
    pub device: String,
    /// Use only what core WebGPU has, within its default limits
    #[arg(long)]
    pub portable: bool,
    /// Do not optimise
    #[arg(long)]
    pub no_opt: bool,
    /// Drop fault reports and assertions; memory stays safe
    #[arg(long)]
    pub unchecked: bool,
}

#[derive(Args)]
pub struct Inputs {
    /// Set an input, or a member of one, to a constant expression, a data file or a folder
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<Assignment>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Write an output, or a member of one; with %d or %04d in FILE, write it for every frame
    #[arg(long, value_name = "NAME=FILE", value_parser = assignment)]
    pub save: Vec<Assignment>,
    /// Run this many frames; the outputs are the last one's
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(i32).range(1..))]
    pub frames: i32,
    /// Run again whenever the document, an import or a data file changes
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub struct Check {
    /// Documents, kernel source, or folders of them
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Also report what `main` needs beyond core WebGPU
    #[arg(long)]
    pub portable: bool,
}

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Take this many timings, instead of as many as fit in half a second
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub struct Export {
    /// The folder to write into; other files in it stay
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, required_unless_present = "json")]
    pub to: Option<PathBuf>,
    /// Use the features of this machine's device, instead of core WebGPU only
    #[arg(long, conflicts_with = "portable")]
    pub native: bool,
    /// Add a page with the graph's sliders and picture, and the JavaScript host that runs it
    #[arg(long, requires = "to", conflicts_with = "native")]
    pub web: bool,
    /// The bind group of the global heap
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(0..=3))]
    pub heap_group: Option<u32>,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub struct Test {
    /// Documents, or folders of them
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Run only the graphs of this name
    #[arg(long, value_name = "NAME")]
    pub graph: Option<String>,
    /// Run each test for this many frames, and judge the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(i32).range(1..))]
    pub frames: i32,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct Fmt {
    /// Documents, or folders of them
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Change nothing, and fail if a file is not in the canonical form
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct New {
    /// The document to make; it must not exist
    #[arg(required_unless_present = "list", value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Copy this example, with the files that it uses
    #[arg(long, value_name = "NAME")]
    pub example: Option<String>,
    /// List the examples
    #[arg(long, conflicts_with_all = ["file", "example"])]
    pub list: bool,
}

#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

fn assignment(text: &str) -> Result<Assignment, &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        None => Err("it needs a name, then `=`, then a value or file"),
        Some(("", _)) => Err("there is no name before the `=`"),
        Some((_, "")) => Err("there is nothing after the `=`"),
        Some((name, value)) => Ok(Assignment { name: name.to_owned(), value: value.to_owned() }),
    }
}
