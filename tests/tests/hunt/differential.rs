//! A random program must do on each device, with or without the optimiser, what it does on the
//! interpreter without it.

use weft_graph::Project;
use weft_graph::document::Document;
use weft_graph::ir;
use weft_graph::value::Value;
use weft_runtime::{Error, Module, Session};
use weft_tests::{Mode, difference, through_text};

/// The output whose floats need not be exact.
pub const INEXACT: &str = "inexact";
const INEXACT_TOLERANCE: f64 = 2e-3;

pub struct Program {
    pub source: String,
    /// The graph `main`, and any that it runs, as a document's map has them.
    pub graphs: String,
    /// Before each frame, one input is set.
    pub frames: Vec<(&'static str, Value)>,
    /// Those that a device must have, by the names that it lists.
    pub features: Vec<&'static str>,
}

#[derive(Default)]
struct Results {
    outputs: Vec<(String, Value)>,
    prints: Vec<String>,
}

impl Program {
    fn document(&self) -> Result<Document, String> {
        let text = format!("Document(version: 1, graphs: {{\n{}}})", self.graphs);
        let document = Document::parse(&text, "random.ron").map_err(|errors| errors.to_string())?;
        Ok(Document { source: self.source.clone(), ..document })
    }

    pub fn text(&self) -> String {
        self.document().map_or_else(|error| error, |document| document.to_ron())
    }

    pub fn lower(&self) -> Result<ir::Program, String> {
        let project = Project::new(self.document()?, "random.ron".as_ref(), []);
        project.check().lower("main").map_err(|errors| format!("it is refused:\n{errors}"))
    }

    /// Runs on the interpreter both ways, and on one of the other modes, in turn by seed. Returns
    /// whether the program runs to its end, since one that faults shows less.
    pub fn test(&self, seed: u64, modes: &[Mode]) -> Result<bool, String> {
        let lowered = self.lower()?;
        let able = modes.iter().filter(|mode| self.features.iter().all(|feature| mode.has(feature)));
        let (host, devices): (Vec<_>, Vec<_>) = able.partition(|mode| mode.processor.device().is_none());
        let plain = self.run(through_text(&lowered)?, host[0]);
        let optimised = self.run(lowered.clone(), host[1]);
        // The optimiser may drop the fault of a value that nothing uses.
        if !matches!((&optimised, &plain), (Ok(_), Err(Error::Fault(_)))) {
            compare(&optimised, &plain, host[1])?;
        }
        if let Some(mode) = devices.get(seed as usize % devices.len().max(1)) {
            compare(&self.run(lowered, mode), if mode.options.optimise { &optimised } else { &plain }, mode)?;
        }
        Ok(plain.is_ok())
    }

    /// Drops lines of the source for as long as it fails in the same way.
    pub fn reduce(mut self, seed: u64, modes: &[Mode]) -> String {
        let kind = |this: &Self| Some(this.test(seed, modes).err()?.split(['[', '\n']).next()?.to_owned());
        let wanted = kind(&self);
        for count in [8, 5, 4, 3, 2, 1, 2, 1] {
            for first in (0..self.source.lines().count()).rev() {
                let kept = self.source.lines().enumerate().filter(|(line, _)| !(first..first + count).contains(line));
                let shorter = kept.flat_map(|(_, line)| [line, "\n"]).collect();
                let longer = std::mem::replace(&mut self.source, shorter);
                if kind(&self) != wanted {
                    self.source = longer;
                }
            }
        }
        format!("{}\n{}", self.text(), self.test(seed, modes).err().unwrap_or_default())
    }

    fn run(&self, lowered: ir::Program, mode: &Mode) -> Result<Results, Error> {
        let mut options = mode.options.clone();
        options.tile_stencils = Some(options.optimise && mode.processor.device().is_some());
        let module = Module::from_program(lowered, &options)?;
        let (mut session, mut results) = (Session::new(&mode.processor, &module)?, Results::default());
        for (input, value) in &self.frames {
            session.set(input, value.clone())?;
            session.run()?;
            for leaf in module.outputs().iter().flat_map(|output| output.ty.leaves(&output.name)) {
                results.outputs.push((leaf.name.clone(), session.read(&leaf.name)?));
            }
        }
        results.prints = session.take_prints().lines.into_iter().map(|line| line.text).collect();
        Ok(results)
    }
}

fn compare(found: &Result<Results, Error>, wanted: &Result<Results, Error>, mode: &Mode) -> Result<(), String> {
    let complaint = match (found, wanted) {
        (Ok(found), Ok(wanted)) => found.difference(wanted),
        (Err(Error::Fault(_)), Err(Error::Fault(_))) => None,
        (Ok(_), Err(error)) => Some(format!("it misses this:\n{error}")),
        (Err(error), _) => Some(format!("it fails:\n{error}")),
    };
    complaint.map_or(Ok(()), |why| Err(format!("with {mode}: {why}")))
}

impl Results {
    fn difference(&self, wanted: &Results) -> Option<String> {
        let output = self.outputs.iter().zip(&wanted.outputs).find_map(|((name, found), (_, wanted))| {
            let tolerance = if name.ends_with(INEXACT) { INEXACT_TOLERANCE } else { 0.0 };
            Some(format!("[{name}]{}", difference(found, wanted, tolerance)?))
        });
        let prints = || format!("it prints {:?}, not {:?}", self.prints, wanted.prints);
        output.or_else(|| (self.prints != wanted.prints).then(prints))
    }
}
