//! Gives weft damaged documents, kernel source, IR text and exports. It may refuse them, but not
//! panic, hang or blame itself, and what it accepts must become valid WGSL.

mod mutate;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use fastrand::Rng;
use weft_graph::document::{Argument, Document, Graph, Input, Node};
use weft_graph::ir::{self, Program};
use weft_graph::value::Value;
use weft_graph::{Project, Source};
use weft_runtime::{Module, Options, Processor, Session};
use weft_tests::{Mode, project, through_text};

use crate::{kernels, pipelines};

/// An input that takes longer counts as a hang, and ends the hunt.
const PATIENCE: Duration = Duration::from_secs(300);
/// A damaged export may rightly ask for any amount of work.
const FRAME_TIME: Duration = Duration::from_secs(2);

type Outcome = Result<bool, String>;

pub struct Fuzzer {
    target: String,
    samples: Vec<Sample>,
}

pub struct Sample {
    path: PathBuf,
    text: String,
    /// The other files of an export.
    files: Vec<(String, Vec<u8>)>,
}

impl Fuzzer {
    pub fn new(target: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let found =
            |extension| ["cases", "../assets"].into_iter().flat_map(move |folder| read(&root.join(folder), extension));
        let random = (0..8).map(|seed| Sample::new("random.weft".into(), kernels::generate(seed).source));
        let pipeline = |seed| Sample::new("random.ron".into(), pipelines::generate(seed).text());
        let small = || read(&root.join("cases"), "ron").into_iter().flat_map(|sample| sample.programs()).step_by(3);
        let samples: Vec<_> = match target {
            "documents" => found("ron").chain((0..16).map(pipeline)).collect(),
            "source" => found("weft").chain(random).collect(),
            "ir" => {
                let programs = small().chain((0..8).filter_map(|seed| kernels::generate(seed).lower().ok()));
                programs.map(|program| Sample::new("case.ir".into(), code_of(&program))).chain(found("ir")).collect()
            }
            "exports" => small().step_by(2).filter_map(Sample::export).collect(),
            _ => panic!("there is no target `{target}`"),
        };
        Self { target: target.to_owned(), samples }
    }

    pub fn input(&self, seed: u64) -> (&Sample, String) {
        let mut random = Rng::with_seed(seed);
        let [sample, other] = [0; 2].map(|_| &self.samples[random.usize(..self.samples.len())]);
        (sample, mutate::mutate(&sample.text, &other.text, &mut random))
    }

    /// Returns whether the input was accepted.
    pub fn test(&self, seed: u64, modes: &[Mode]) -> Outcome {
        let ((sample, text), mode) = (self.input(seed), &modes[seed as usize % modes.len()]);
        let hang = || {
            eprintln!("{} {seed} hangs", self.target);
            std::process::exit(1)
        };
        unless_done_in(PATIENCE, hang, || match &*self.target {
            "documents" => Document::parse(&text, "case.ron").map_or(Ok(false), |one| document(one, sample, mode)),
            "source" => source(text, mode),
            "ir" => match ir::parse(&Source::file("case.ir", &text)).and_then(ir::verify) {
                Ok(program) => compile(through_text(&program)?, mode),
                Err(error) => Ok(error.to_string().is_empty()),
            },
            _ => export(&text, sample, &modes[modes.len() / 2].processor),
        })
    }
}

impl Sample {
    fn new(path: PathBuf, text: String) -> Self {
        Self { path, text, files: Vec::new() }
    }

    fn programs(&self) -> Vec<Program> {
        let Ok(document) = Document::parse(&self.text, "case.ron") else { return Vec::new() };
        let project = project(document, &self.path);
        let mut checked = project.check();
        project.document().graphs.keys().filter_map(|graph| checked.lower(graph).ok()).collect()
    }

    fn export(program: Program) -> Option<Sample> {
        let mut files = Module::from_program(program, &Options::default()).ok()?.exported(None).ok()?.files().ok()?;
        let (name, graph) = files.pop()?;
        Some(Sample { path: name.into(), text: String::from_utf8(graph).ok()?, files })
    }
}

/// Comments are left out, since damage to them shows nothing.
fn read(folder: &Path, extension: &str) -> Vec<Sample> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let samples = |path: PathBuf| match path.extension() {
        Some(own) if own == extension => {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
            vec![Sample::new(path, code)]
        }
        _ if path.is_dir() => read(&path, extension),
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(samples).collect()
}

/// Without its spans, which would take most of the damage.
fn code_of(program: &Program) -> String {
    Program { sources: Default::default(), ..program.clone() }.to_string()
}

fn unless_done_in<T>(time: Duration, late: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, done) = channel::<()>();
        scope.spawn(move || (done.recv_timeout(time) == Err(RecvTimeoutError::Timeout)).then(late));
        work()
    })
}

/// An error is in order unless weft says that it is its own.
fn refused(error: impl ToString) -> Outcome {
    let message = error.to_string();
    let is_ours = message
        .lines()
        .any(|line| ["error: internal error", "error: invalid IR"].iter().any(|ours| line.starts_with(ours)));
    if is_ours { Err(message) } else { Ok(false) }
}

fn document(document: Document, sample: &Sample, mode: &Mode) -> Outcome {
    let canonical = document.to_ron();
    let again =
        Document::parse(&canonical, "case.ron").map_err(|error| format!("its canonical form is refused: {error}"))?;
    if again.to_ron() != canonical {
        return Err("its canonical form changes when it is written again".to_owned());
    }
    graphs(&project(document, &sample.path), mode)
}

fn graphs(project: &Project, mode: &Mode) -> Outcome {
    let mut checked = project.check();
    let mut accepted = checked.diagnostics().iter().try_fold(true, |_, error| refused(error))?;
    for graph in project.document().graphs.keys() {
        // An editor runs what it can of a broken document.
        accepted &= checked.lower_partly(graph, &[]).map_or_else(refused, |program| compile(program, mode))?;
    }
    Ok(accepted)
}

/// Each kernel gets a graph that gives it all that it needs.
fn source(source: String, mode: &Mode) -> Outcome {
    let mut document = Document { source, ..Document::default() };
    let kernels = Project::new(document.clone(), "case.ron".as_ref(), []).check().catalogue().kernels;
    for kernel in kernels {
        let typed = kernel.inputs.iter().filter(|port| port.required).map(|port| {
            let ty = port.ty.as_ref().map_or(port.type_text.replace("<T", "<f32"), ToString::to_string);
            (port.name.clone(), Input { ty: Some(ty), ..Input::default() })
        });
        let mut graph = Graph { inputs: typed.collect(), ..Graph::default() };
        let args = graph.inputs.keys().map(|name| (name.clone(), Argument::Wire(name.clone()))).collect();
        graph.nodes.insert("kernel".to_owned(), Node::Kernel { name: kernel.name.clone(), args });
        graph.outputs.insert("all".to_owned(), Argument::Wire("kernel".to_owned()));
        document.graphs.insert(kernel.name, graph);
    }
    graphs(&Project::new(document, "case.ron".as_ref(), []), mode)
}

fn compile(program: Program, mode: &Mode) -> Outcome {
    let files = Module::from_program(program, &mode.options)
        .and_then(|module| module.exported(mode.processor.device())?.files());
    files.map_or_else(refused, |_| Ok(true))
}

fn export(text: &str, sample: &Sample, processor: &Processor) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(&sample.path), text).unwrap();
    for (name, bytes) in sample.files.iter().filter(|(name, _)| name.ends_with(".wgsl")) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let run = || {
        let module = Module::load(folder.path())?;
        let mut session = Session::new(processor, &module)?;
        for input in module.inputs().iter().filter(|input| input.default.is_none()) {
            session.set(&input.name, Value::zero(&input.ty))?;
        }
        let canceller = session.canceller();
        unless_done_in(FRAME_TIME, || canceller.cancel(), || session.run().and_then(|()| session.run()))?;
        module.outputs().iter().try_for_each(|output| session.read(&output.name).map(drop))
    };
    run().map_or_else(refused, |()| Ok(true))
}
