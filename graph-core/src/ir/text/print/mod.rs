//! Prints any program, even one that the verifier refuses.

mod function;
mod graph;
mod labels;
mod types;

use std::fmt;

use indexmap::IndexMap;

use super::{SOURCE_KINDS, Words};
use crate::Source;
use crate::ir::{FunctionId, GraphId, Id, Input, Output, Program, Span, TaskId};
use labels::{Labels, bare_or_quoted, quoted};
use types::Types;

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new(self);
        printer.interface();
        self.graphs.ids().for_each(|id| printer.graph(id));
        self.tasks.ids().for_each(|id| printer.task(id));
        self.functions.ids().for_each(|id| printer.function(id));
        printer.sources();
        write!(f, "{}{}", printer.types.declarations, printer.text)
    }
}

impl Program {
    /// The text of one task and of the functions that it calls.
    #[doc(hidden)]
    pub fn task_text(&self, task: TaskId) -> String {
        let mut printer = Printer::new(self);
        printer.task(task);
        let called = crate::analysis::reachable(&self.functions, &self.tasks[task].function);
        called.into_iter().for_each(|id| printer.function(id));
        format!("{}{}", printer.types.declarations, printer.text)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Function(FunctionId),
    Task(TaskId),
    Graph(GraphId),
}

struct Printer<'a> {
    program: &'a Program,
    text: String,
    indent: usize,
    types: Types,
    items: Labels<Item>,
    /// The sources that spans have pointed into, with the starts of their lines.
    sources: IndexMap<Id<Source>, Vec<u32>>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program) -> Self {
        let (types, items, sources) = (Types::new(), Labels::new('@'), IndexMap::new());
        Self { program, text: String::new(), indent: 0, types, items, sources }
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend([&"    ".repeat(self.indent), text.as_ref(), "\n"]);
    }

    fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.indent += 1;
        body(self);
        self.indent -= 1;
    }

    fn item(&mut self, item: Item) -> String {
        let name = match item {
            Item::Function(id) => self.program.functions.get(id).map(|function| &*function.name),
            Item::Task(id) => self.program.tasks.get(id).map(|task| &*task.function.name),
            Item::Graph(id) => self.program.graphs.get(id).map(|graph| &*graph.name),
        };
        self.items.label(item, name)
    }

    /// With a space before it, unless it is nowhere.
    fn span(&mut self, span: Span) -> String {
        let Some((id, source)) = span.source.and_then(|id| Some((id, self.program.sources.get(id)?))) else {
            return String::new();
        };
        let entry = self.sources.entry(id);
        let (number, starts) = (entry.index(), entry.or_insert_with(|| source.line_starts.to_vec()));
        let line = starts.partition_point(|start| *start <= span.start) - 1;
        let (column, length) = (u64::from(span.start - starts[line]) + 1, span.end.saturating_sub(span.start));
        format!("  at {number}:{}:{column}+{length}", line + source.first_line as usize)
    }

    fn interface(&mut self) {
        for Input { name, ty, default, file, range } in &self.program.inputs {
            let mut line = format!("input %{}: {}", bare_or_quoted(name), self.types.wire(ty));
            line.extend(
                default.iter().map(|one| format!(" default {} {}", self.types.plain(one.ty()), types::literal(one))),
            );
            line.extend(file.iter().map(|file| format!(" file {}", quoted(&file.to_string_lossy()))));
            line.extend(range.map(|(least, most)| format!(" range {least:?} to {most:?}")));
            self.line(line);
        }
        for Output { name, ty } in &self.program.outputs {
            let ty = self.types.wire(ty);
            self.line(format!("output %{}: {ty}", bare_or_quoted(name)));
        }
        if let Some(main) = self.program.main {
            let main = self.item(Item::Graph(main));
            self.line(format!("main {main}"));
        }
    }

    fn sources(&mut self) {
        for (number, id) in std::mem::take(&mut self.sources).into_keys().enumerate() {
            let Source { name, kind, text, first_line, .. } = &self.program.sources[id];
            self.line(format!(
                "\nsource {number} {}{} from line {first_line} {{",
                quoted(name),
                word(SOURCE_KINDS, *kind)
            ));
            self.indented(|this| text.split('\n').for_each(|line| this.line(quoted(line))));
            self.line("}");
        }
    }
}

/// With a space before it, unless it is the variant that goes without saying.
fn word<T: PartialEq>(words: Words<T>, variant: T) -> String {
    words.iter().find(|(_, one)| *one == variant).map(|(word, _)| format!(" {word}")).unwrap_or_default()
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}
