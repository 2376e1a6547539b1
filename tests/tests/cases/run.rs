//! Runs one case in each mode.

use std::collections::HashMap;

use weft_graph::check::Checked;
use weft_graph::document::Document;
use weft_graph::ir::Program;
use weft_graph::types::{Type, WireType};
use weft_graph::value::{Heap, TexelFormat, Texture, Value};
use weft_runtime::{Error, Module, Session};
use weft_tests::{Mode, difference, project, through_text};

use crate::directives::{Action, Assignment, Case};
use crate::errors::matches;

type Outcome<T = ()> = Result<T, String>;

/// The interpreter runs what the IR's text reads back as, and devices the program itself.
pub fn everywhere(checked: &mut Checked, program: Program, case: &Case, modes: &[Mode]) -> Outcome {
    let read_back = through_text(&program)?;
    for mode in modes {
        let program = if mode.processor.device().is_some() { &program } else { &read_back };
        run(checked, program.clone(), case, mode).map_err(|why| format!("with {mode}: {why}"))?;
    }
    Ok(())
}

fn run(checked: &mut Checked, program: Program, case: &Case, mode: &Mode) -> Outcome {
    let mut options = mode.options.clone();
    options.checked = !case.unchecked;
    let module = Module::from_program(program, &options).map_err(|error| error.to_string())?;
    module
        .program()
        .filter(|_| mode.processor.device().is_none())
        .map_or(Ok(()), |program| inspect(program, case, mode))?;
    let session = module.prepare(&mode.processor).and_then(|()| Session::new(&mode.processor, &module));
    let lacking: Vec<_> = case.needs.iter().filter(|feature| !mode.has(feature)).collect();
    let session = match session {
        Err(error) if lacking.iter().any(|feature| error.to_string().contains(*feature)) => return Ok(()),
        // The optimiser may leave nothing that needs it.
        Ok(_) if !lacking.is_empty() && !options.optimise => {
            return Err(format!("a device without {} took it", lacking[0]));
        }
        other => other.map_err(|error| error.to_string())?,
    };
    let mut runner = Runner { checked, case, session, heaps: HashMap::new(), frame: None };
    case.actions.iter().try_for_each(|action| runner.act(action))
}

fn inspect(program: &Program, case: &Case, mode: &Mode) -> Outcome {
    let text = Program { sources: Default::default(), ..through_text(program)? }.to_string();
    match case.ir.iter().find(|(wanted, pattern)| mode.options.optimise && matches(&text, pattern) != *wanted) {
        Some((wanted, pattern)) => {
            Err(format!("the IR {} `{pattern}`:\n{text}", if *wanted { "lacks" } else { "has" }))
        }
        None => Ok(()),
    }
}

struct Runner<'a, 'p> {
    checked: &'a mut Checked<'p>,
    case: &'a Case,
    session: Session,
    /// What has been pushed to each input.
    heaps: HashMap<String, Heap>,
    /// How the last frame went, unless an input has been set since.
    frame: Option<Result<(), Error>>,
}

impl Runner<'_, '_> {
    fn act(&mut self, action: &Action) -> Outcome {
        match action {
            Action::Set(Assignment { path, value, .. }) => {
                let ty = self.session.module().input_type(path).map_err(|error| error.to_string())?;
                self.constant(value, &ty).and_then(|value| self.set(path, value))
            }
            Action::Push(item) => self.push(item),
            Action::Run(frames) => {
                self.session.take_prints();
                self.frame = Some((0..*frames).try_for_each(|_| self.session.run()));
                Ok(())
            }
            Action::Expect(wanted) => {
                self.frame().map_err(|error| error.to_string()).and_then(|()| self.expect(wanted))
            }
            Action::Print(lines) => self.printed(lines),
            Action::Error(pattern) => match self.frame() {
                Err(error) if matches(&error.to_string(), pattern) => Ok(()),
                Err(error) => Err(format!("the error does not say `{pattern}`:\n{error}")),
                Ok(()) => Err(format!("it ran, but should fail with `{pattern}`")),
            },
        }
    }

    fn frame(&mut self) -> Result<(), Error> {
        self.frame.get_or_insert_with(|| self.session.run()).clone()
    }

    fn set(&mut self, path: &str, value: Value) -> Outcome {
        self.frame = None;
        self.session.take_prints();
        self.session.set(path, value).map_err(|error| error.to_string())
    }

    /// A texture is written as an array of `Vec4`.
    fn constant(&mut self, text: &str, ty: &WireType) -> Outcome<Value> {
        match ty {
            WireType::Texture { axes } => match self.constant(text, &WireType::array(Type::VEC4, *axes))? {
                Value::Array(array) => {
                    let format = TexelFormat::Float;
                    Ok(Value::Texture(Texture { format, shape: array.shape, bytes: array.bytes }))
                }
                other => Ok(other),
            },
            _ => self.checked.constant("the case", text, ty).map_err(|errors| errors.to_string()),
        }
    }

    fn push(&mut self, Assignment { path, ty, value }: &Assignment) -> Outcome {
        let heap = self.session.module().input_type(path).map_err(|error| error.to_string())?;
        let (item, ty) = match (heap, ty) {
            (WireType::Heap(item), _) => (Some(WireType::clone(&item)), WireType::clone(&item)),
            (WireType::MixedHeap, Some(ty)) => (None, built_in_type(ty)?),
            _ => return Err(format!("`{path}` is no heap, or its item needs a type")),
        };
        let value = self.constant(value, &ty)?;
        let heap = self.heaps.entry(path.clone()).or_insert(Heap { item, items: Vec::new() });
        heap.items.push(value);
        let heap = Value::Heap(heap.clone());
        self.set(path, heap)
    }

    fn expect(&mut self, Assignment { path, value, .. }: &Assignment) -> Outcome {
        let read_shape = path.strip_suffix(".shape").and_then(|whole| self.session.shape(whole).ok());
        if let Some(shape) = read_shape.filter(|shape| !shape.is_empty()) {
            return if format!("{shape:?}") == *value {
                Ok(())
            } else {
                Err(format!("{path} is {shape:?}, not {value}"))
            };
        }
        let (whole, item) = path.strip_suffix(']').and_then(|path| path.split_once('[')).unwrap_or((path, ""));
        let found = match (self.session.read(whole).map_err(|error| error.to_string())?, item.parse::<usize>()) {
            (Value::Heap(heap), Ok(item)) => heap.items.into_iter().nth(item).ok_or(format!("there is no {path}"))?,
            (found, _) if item.is_empty() => found,
            _ => return Err(format!("`{whole}` is no heap")),
        };
        let wanted = self.constant(value, &found.ty())?;
        difference(&found, &wanted, self.case.tolerance).map_or(Ok(()), |how| Err(format!("{path}{how}")))
    }

    fn printed(&mut self, lines: &[String]) -> Outcome {
        let frame = self.frame();
        if let (Err(error), false) = (frame, self.case.actions.iter().any(|one| matches!(one, Action::Error(_)))) {
            return Err(error.to_string());
        }
        let mut found: Vec<_> = self.session.take_prints().lines.into_iter().map(|line| line.text).collect();
        let mut wanted = lines.to_vec();
        if self.case.unordered {
            found.sort();
            wanted.sort();
        }
        if found == wanted { Ok(()) } else { Err(format!("it printed {found:#?}, not {wanted:#?}")) }
    }
}

/// A type that names no item of the file.
fn built_in_type(text: &str) -> Outcome<WireType> {
    let graph = format!(r#"Graph(inputs: {{"x": Input(type: "{text}")}}, outputs: {{"x": Wire("x")}})"#);
    let document = format!(r#"Document(version: 1, graphs: {{"main": {graph}}})"#);
    let document = Document::parse(&document, "the case").map_err(|errors| errors.to_string())?;
    let program = project(document, "".as_ref()).check().lower("main").map_err(|errors| errors.to_string())?;
    Ok(program.inputs[0].ty.clone())
}
