//! Random well-typed kernels, which must do on each device, with or without the optimiser, what they
//! do on the interpreter without it.

mod expression;
mod generator;
mod operation;
mod program;
mod statement;
mod tasks;

pub use program::generate;

use weft_graph::document::Document;
use weft_graph::ir;
use weft_graph::value::Value;
use weft_runtime::{Error, Module, Session};
use weft_tests::{Mode, difference, through_text};

use program::Program;

const GRAPH: &str = r#"Document(version: 1, graphs: {"main": Graph(
    inputs: {"scene": Input(type: "Scene")},
    nodes: {"run": Kernel(name: "main", args: {"scene": Wire("scene")})},
    outputs: {"all": Wire("run")},
)})"#;
const INEXACT_TOLERANCE: f64 = 2e-3;

pub fn document(source: &str) -> Document {
    Document { source: source.to_owned(), ..Document::parse(GRAPH, "random.ron").unwrap() }
}

pub fn lower(source: &str) -> Result<ir::Program, String> {
    let project = weft_graph::Project::new(document(source), "random.ron".as_ref(), []);
    project.check().lower("main").map_err(|errors| format!("it is refused:\n{errors}"))
}

/// Runs on the interpreter both ways, and on one of the other modes, in turn by seed. Returns whether
/// the program runs to its end, since one that faults shows less.
pub fn test(seed: u64, program: &Program, modes: &[Mode]) -> Result<bool, String> {
    let lowered = lower(&program.source)?;
    let able = |mode: &&Mode| program.features.iter().all(|feature| mode.has(feature));
    let (host, devices): (Vec<_>, Vec<_>) =
        modes.iter().filter(able).partition(|mode| mode.processor.device().is_none());
    let wanted = run(through_text(&lowered)?, program, host[0]);
    for mode in host[1..].iter().chain(devices.get(seed as usize % devices.len().max(1))) {
        let complaint = match (run(lowered.clone(), program, mode), &wanted) {
            (Ok(found), Ok(wanted)) => found.difference(wanted),
            (Err(Error::Fault(_)), Err(Error::Fault(_))) => None,
            (Ok(_), Err(Error::Fault(_))) if mode.options.optimise => None,
            (Ok(_), Err(error)) => Some(format!("it misses this:\n{error}")),
            (Err(error), _) => Some(format!("it fails:\n{error}")),
        };
        complaint.map_or(Ok(()), |why| Err(format!("with {mode}: {why}")))?;
    }
    Ok(wanted.is_ok())
}

/// Drops lines for as long as the program fails in the same way.
pub fn reduce(seed: u64, modes: &[Mode]) -> String {
    let mut program = generate(seed);
    let kind = |program: &Program| Some(test(seed, program, modes).err()?.split(['[', '\n']).next()?.to_owned());
    let wanted = kind(&program);
    for count in [16, 8, 6, 5, 4, 3, 2, 1, 2, 3, 1, 1] {
        for first in (0..program.source.lines().count()).rev() {
            let kept = program.source.lines().enumerate().filter(|(line, _)| !(first..first + count).contains(line));
            let shorter = kept.flat_map(|(_, line)| [line, "\n"]).collect();
            let longer = std::mem::replace(&mut program.source, shorter);
            if kind(&program) != wanted {
                program.source = longer;
            }
        }
    }
    format!("{}\n{}", program.source, test(seed, &program, modes).err().unwrap_or_default())
}

struct Results {
    outputs: Vec<(String, Value)>,
    prints: Vec<String>,
}

fn run(lowered: ir::Program, program: &Program, mode: &Mode) -> Result<Results, Error> {
    let mut session = Session::new(&mode.processor, &Module::from_program(lowered, &mode.options)?)?;
    session.set("scene", program.scene.clone())?;
    session.run()?;
    let Value::Pack(all) = session.read("all")? else { unreachable!("a kernel yields a pack") };
    Ok(Results {
        outputs: all.members,
        prints: session.take_prints().lines.into_iter().map(|line| line.text).collect(),
    })
}

impl Results {
    fn difference(&self, wanted: &Results) -> Option<String> {
        let output = self.outputs.iter().zip(&wanted.outputs).find_map(|((name, found), (_, wanted))| {
            let tolerance = if name == tasks::INEXACT { INEXACT_TOLERANCE } else { 0.0 };
            Some(format!("[{name}]{}", difference(found, wanted, tolerance)?))
        });
        output.or_else(|| {
            (self.prints != wanted.prints).then(|| format!("it prints {:?}, not {:?}", self.prints, wanted.prints))
        })
    }
}
