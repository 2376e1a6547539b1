mod cursor;
mod function;
mod graph;
mod types;

use super::SOURCE_KINDS;
use super::tokens::{Kind, Token, tokens};
use crate::ir::{FunctionId, GraphId, Id, Input, Output, Program, Span, TaskId};
use crate::{Diagnostic, Source};
use cursor::Defined;

/// Reads the text that a [`Program`] prints as. The result has yet to be [verified](crate::ir::verify).
///
/// If the text declares no source, its spans point at the text itself.
pub fn parse(source: &Source) -> Result<Program, Diagnostic> {
    let mut parser = Parser {
        source,
        tokens: tokens(&source.text),
        position: 0,
        depth: 0,
        program: Program::default(),
        lines: Vec::new(),
        types: types::Types::default(),
        functions: Defined::new(),
        tasks: Defined::new(),
        graphs: Defined::new(),
    };
    parser.survey().and_then(|()| parser.items()).map_err(|error| *error)?;
    Ok(parser.program)
}

/// The error is boxed to keep the frames of nested blocks small.
type Parsed<T> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: usize,
    program: Program,
    /// The starts of the lines of each declared source.
    lines: Vec<Vec<u32>>,
    types: types::Types<'a>,
    functions: Defined<'a, FunctionId>,
    tasks: Defined<'a, TaskId>,
    graphs: Defined<'a, GraphId>,
}

impl<'a> Parser<'a> {
    /// Finds what may be referred to before it is defined.
    fn survey(&mut self) -> Parsed<()> {
        let (mut functions, mut tasks, mut graphs) = Default::default();
        while self.peek().kind != Kind::End {
            match self.advance().text {
                "fn" if self.sees('@') => self.announce(&mut functions)?,
                "task" if self.sees('@') => self.announce(&mut tasks)?,
                "graph" if self.sees('@') => self.announce(&mut graphs)?,
                "source" if self.peek().kind == Kind::Word => self.source()?,
                _ => {}
            }
        }
        if self.lines.is_empty() {
            self.program.sources.push(self.source.clone());
        }
        (self.functions, self.tasks, self.graphs, self.position) = (functions, tasks, graphs, 0);
        Ok(())
    }

    fn announce<T>(&self, defined: &mut Defined<'a, Id<T>>) -> Parsed<()> {
        self.define(defined, self.peek(), Id::new(defined.len())).map(drop)
    }

    fn source(&mut self) -> Parsed<()> {
        let number = self.lines.len().to_string();
        let name = self.expect(&number)?.text()?;
        let kind =
            self.word(SOURCE_KINDS).ok_or_else(|| self.expected("`file`, `embedded`, `fragment` or `built_in`"))?;
        // No file that weft reads has more lines, and counting on from this cannot overflow.
        let first_line = self.expect("from")?.expect("line")?.number::<i32>()?.max(0) as u32;
        self.expect("{")?;
        let mut lines = Vec::new();
        while !self.eat("}") {
            lines.push(self.text()?);
        }
        let source = Source::new(&name, kind, &lines.join("\n")).starting_at(first_line);
        self.lines.push(source.line_starts.to_vec());
        self.program.sources.push(source);
        Ok(())
    }

    fn items(&mut self) -> Parsed<()> {
        const ITEMS: &[&str] = &["struct", "enum", "pack", "input", "output", "main", "graph", "task", "fn", "source"];
        while self.peek().kind != Kind::End {
            match self.choice("an item, such as `graph`, `task` or `fn`", ITEMS, |word| word)? {
                "input" => self.input()?,
                "output" => {
                    let output = Output { name: self.label('%')?.1.unwrap_or_default(), ty: self.expect(":")?.wire()? };
                    self.program.outputs.push(output);
                }
                "main" => self.program.main = Some(self.graph_label()?),
                "graph" => self.graph()?,
                "task" => self.task()?,
                "fn" => self.function()?,
                "source" => while !matches!(self.advance().text, "}" | "") {},
                kind => self.declaration(kind)?,
            }
        }
        Ok(())
    }

    fn graph_label(&mut self) -> Parsed<GraphId> {
        let (label, _) = self.label('@')?;
        self.find("graph", &self.graphs, label)
    }

    fn input(&mut self) -> Parsed<()> {
        let input = Input {
            name: self.label('%')?.1.unwrap_or_default(),
            ty: self.expect(":")?.wire()?,
            default: self.after("default", |this| this.plain().and_then(|ty| this.literal(ty)))?,
            file: self.after("file", Self::text)?.map(Into::into),
            range: self.after("range", |this| Ok((this.number()?, this.expect("to")?.number()?)))?,
        };
        self.program.inputs.push(input);
        Ok(())
    }

    /// The span of what has been read since `first`.
    fn span(&mut self, first: Token) -> Parsed<Span> {
        let (start, end) = (first.start as u32, self.previous().range().end as u32);
        if !self.eat("at") {
            return Ok(if self.lines.is_empty() {
                Span { source: Some(Id::new(0)), start, end }
            } else {
                Span::default()
            });
        }
        let written = self.peek().start;
        let (source, line): (usize, u32) = (self.number()?, self.expect(":")?.number()?);
        let (column, length): (u32, u32) = (self.expect(":")?.number()?, self.expect("+")?.number()?);
        let span = self.lines.get(source).and_then(|starts| {
            let line = line.checked_sub(self.program.sources.items()[source].first_line)?;
            let start = starts.get(line as usize)?.checked_add(column.checked_sub(1)?)?;
            Some(Span { source: Some(Id::new(source)), start, end: start.checked_add(length)? })
        });
        span.ok_or_else(|| self.error(written..self.previous().range().end, "no declared source has this position"))
    }
}
