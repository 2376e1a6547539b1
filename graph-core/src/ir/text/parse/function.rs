use super::cursor::Defined;
use super::{Parsed, Parser};
use crate::ir::text::tokens::{Kind, Token};
use crate::ir::text::{BOUNDS, INLINE, NOTATIONS, UPDATES};
use crate::ir::{
    Argument, Block, Bound, Bounds, Builtin, Function, Inline, Instruction, Local, LocalId, Message, Op, Parameter,
    Part, Piece, Place, Range, Resource, ResourceId, Root, Span, Subgroup, Task, TaskKind, Update, Value, ValueId,
};
use crate::limits::{BLOCK_NESTING, DEFAULT_RECURSION_DEPTH};
use crate::types::Type;
use crate::value::Style;

const OPERATIONS: &str = "const compose splat extract convert bitcast load store update extent item holds handle resolve \
                          sample call if loop for break continue return lane barrier subgroup print fail too_deep stage";

/// A function so far, with its labels.
struct Body<'a> {
    function: Function,
    values: Defined<'a, ValueId>,
    locals: Defined<'a, LocalId>,
    resources: Defined<'a, ResourceId>,
}

impl<'a> Parser<'a> {
    pub(super) fn function(&mut self) -> Parsed<()> {
        let first = self.previous();
        let function = self.signature().and_then(|body| self.body(body, first))?;
        self.program.functions.push(function);
        Ok(())
    }

    pub(super) fn task(&mut self) -> Parsed<()> {
        let (first, mut body) = (self.previous(), self.signature()?);
        let kind =
            match self
                .choice("`serial`, `parallel` or `workgroup`", &["serial", "parallel", "workgroup"], |word| word)?
            {
                "serial" => TaskKind::Serial,
                "parallel" => TaskKind::Parallel(self.list(|this| this.range(&body))?),
                _ => TaskKind::Workgroup {
                    groups: self.expect("(")?.range(&body)?,
                    lanes: self.expect(")")?.expect("lanes")?.number()?,
                    shared: self.expect("shared")?.list(|this| this.new_resource(&mut body))?,
                },
            };
        let function = self.body(body, first)?;
        self.program.tasks.push(Task { kind, function });
        Ok(())
    }

    fn signature(&mut self) -> Parsed<Body<'a>> {
        let function = Function::new(&self.label('@')?.1.unwrap_or_default(), Span::default());
        let mut body = Body { function, values: Defined::new(), locals: Defined::new(), resources: Defined::new() };
        body.function.parameters = self.list(|this| this.declare(&mut body))?;
        body.function.result = self.after("->", Self::plain)?;
        Ok(body)
    }

    fn body(&mut self, mut body: Body<'a>, first: Token) -> Parsed<Function> {
        body.function.inline = self.word(INLINE).unwrap_or(Inline::Auto);
        body.function.recursion_depth = self.after("depth", Self::number)?.unwrap_or(DEFAULT_RECURSION_DEPTH);
        body.function.span = self.span(first)?;
        Ok(Function { body: self.block(&mut body)?, ..body.function })
    }

    fn range(&mut self, body: &Body<'a>) -> Parsed<Range> {
        Ok(Range { start: self.bound(body)?, end: self.expect("to")?.bound(body)? })
    }

    fn bound(&mut self, body: &Body<'a>) -> Parsed<Bound> {
        if self.eat("extent") {
            return Ok(Bound::Extent { resource: self.resource(body)?, axis: self.number()? });
        }
        if self.sees('$') { self.resource(body).map(Bound::Content) } else { self.number().map(Bound::Constant) }
    }

    fn declare(&mut self, body: &mut Body<'a>) -> Parsed<Parameter> {
        if self.sees('$') {
            self.new_resource(body).map(Parameter::Resource)
        } else if self.sees('&') {
            self.new_local(body).map(Parameter::Local)
        } else {
            self.new_value(body, |this| this.expect(":")?.plain()).map(Parameter::Value)
        }
    }

    fn new_value(&mut self, body: &mut Body<'a>, ty: impl FnOnce(&mut Self) -> Parsed<Type>) -> Parsed<ValueId> {
        let (label, name) = self.label('%')?;
        let value = body.function.values.push(Value { name, ty: ty(self)? });
        self.define(&mut body.values, label, value)
    }

    fn new_local(&mut self, body: &mut Body<'a>) -> Parsed<LocalId> {
        let (label, name) = self.label('&')?;
        let local = body.function.locals.push(Local { name: name.unwrap_or_default(), ty: self.expect(":")?.plain()? });
        self.define(&mut body.locals, label, local)
    }

    fn new_resource(&mut self, body: &mut Body<'a>) -> Parsed<ResourceId> {
        let ((label, name), writable) = (self.label('$')?, self.expect(":")?.eat("mut"));
        let resource =
            body.function.resources.push(Resource { name: name.unwrap_or_default(), ty: self.wire()?, writable });
        self.define(&mut body.resources, label, resource)
    }

    fn value(&mut self, body: &Body<'a>) -> Parsed<ValueId> {
        self.refer("value", '%', &body.values)
    }

    fn values(&mut self, body: &Body<'a>) -> Parsed<Vec<ValueId>> {
        self.list(|this| this.value(body))
    }

    fn resource(&mut self, body: &Body<'a>) -> Parsed<ResourceId> {
        self.refer("resource", '$', &body.resources)
    }

    fn block(&mut self, body: &mut Body<'a>) -> Parsed<Block> {
        self.expect("{")?.nested(BLOCK_NESTING, |this| {
            let mut block = Block::new();
            while !this.eat("}") {
                if this.after("let", |this| this.new_local(body))?.is_none() {
                    this.head(body, &mut block)?;
                    for (position, inner) in
                        block.last_mut().into_iter().flat_map(|last| last.op.blocks_mut()).enumerate()
                    {
                        if position == 0 || this.eat("else") {
                            *inner = this.block(body)?;
                        }
                    }
                }
            }
            Ok(block)
        })
    }

    /// Adds an instruction without the blocks inside it. Inlined, it would be on the stack for each of those.
    #[inline(never)]
    fn head(&mut self, body: &mut Body<'a>, block: &mut Block) -> Parsed<()> {
        let (first, mut result) = (self.peek(), None);
        let op = if self.sees('$') {
            let item = self.new_resource(body)?;
            match self.expect("=")?.choice("`item` or `resolve`", &["item", "resolve"], |word| word)? {
                "item" => Op::Item { item, heap: self.resource(body)?, index: self.subscript(body)? },
                _ => Op::Resolve { item, handle: self.value(body)? },
            }
        } else {
            if self.sees('%') {
                result = Some(self.new_value(body, |this| this.expect(":")?.plain())?);
                self.expect("=")?;
            }
            self.op(body, result)?
        };
        block.push(Instruction { result, op, span: self.span(first)? });
        Ok(())
    }

    fn op(&mut self, body: &mut Body<'a>, result: Option<ValueId>) -> Parsed<Op> {
        let start = self.position;
        Ok(match self.advance().text {
            "const" => {
                Op::Constant(self.literal(result.map_or_else(Type::unit, |id| body.function.values[id].ty.clone()))?)
            }
            "compose" => Op::Compose(self.values(body)?),
            "splat" => Op::Splat { value: self.value(body)? },
            "extract" => Op::Extract { value: self.value(body)?, part: self.expect("[")?.part(body)? },
            "convert" => Op::Convert { value: self.value(body)? },
            "bitcast" => Op::Bitcast { value: self.value(body)? },
            "load" => Op::Load { place: self.place(body)? },
            "store" => Op::Store { place: self.place(body)?, value: self.expect(",")?.value(body)? },
            "update" => Op::Update {
                update: self.update(body)?,
                place: self.place(body)?,
                value: self.expect(",")?.value(body)?,
            },
            "extent" => Op::Extent { resource: self.resource(body)?, axis: self.number()? },
            "holds" => Op::Holds { heap: self.resource(body)?, index: self.subscript(body)?, ty: self.wire()? },
            "handle" => Op::Handle { heap: self.resource(body)?, index: self.subscript(body)? },
            "sample" => Op::Sample {
                texture: self.resource(body)?,
                sampler: self.expect(",")?.value(body)?,
                at: self.expect(",")?.value(body)?,
            },
            "call" => self.call(body)?,
            "if" => Op::If { condition: self.value(body)?, then: Block::new(), otherwise: Block::new() },
            "loop" => Op::Loop { body: Block::new() },
            "for" => Op::For {
                counter: self.new_value(body, |_| Ok(Type::I32))?,
                start: self.expect("in")?.value(body)?,
                end: self.expect("to")?.value(body)?,
                body: Block::new(),
            },
            "break" => Op::Break,
            "continue" => Op::Continue,
            "return" => Op::Return { value: self.sees('%').then(|| self.value(body)).transpose()? },
            "lane" => Op::Lane,
            "barrier" => Op::Barrier,
            "subgroup" => Op::Subgroup {
                operation: self.choice("a subgroup operation", &Subgroup::ALL, Subgroup::name)?,
                operands: self.values(body)?,
            },
            "print" => Op::Print(self.message(body)?),
            "fail" => Op::Fail(self.message(body)?),
            "too_deep" => Op::TooDeep { function: self.text()?, limit: self.number()? },
            "stage" => Op::Stage(self.number()?),
            name => match Builtin::from_name(name) {
                Some(builtin) => Op::Builtin { builtin, operands: self.values(body)? },
                None => {
                    self.position = start;
                    let known = Builtin::ALL.iter().map(|one| one.name()).chain(OPERATIONS.split(' '));
                    return Err(self.unknown("an operation", known));
                }
            },
        })
    }

    fn update(&mut self, body: &Body<'a>) -> Parsed<Update> {
        let known = UPDATES.iter().map(|(word, _)| *word).chain(["exchange_if"]);
        match self.after("exchange_if", |this| this.value(body))? {
            Some(expected) => Ok(Update::ExchangeIf { expected }),
            None => self.word(UPDATES).ok_or_else(|| self.unknown("a kind of update, such as `add`", known)),
        }
    }

    fn call(&mut self, body: &Body<'a>) -> Parsed<Op> {
        let (label, _) = self.label('@')?;
        let function = self.find("function", &self.functions, label)?;
        let arguments = self.list(|this| match this.peek().text.chars().next() {
            Some('$') => this.resource(body).map(Argument::Resource),
            Some('&') => this.refer("local", '&', &body.locals).map(Argument::Local),
            _ => this.value(body).map(Argument::Value),
        })?;
        Ok(Op::Call { function, arguments })
    }

    fn subscript(&mut self, body: &Body<'a>) -> Parsed<ValueId> {
        let index = self.expect("[")?.value(body)?;
        self.expect("]").map(|_| index)
    }

    fn place(&mut self, body: &Body<'a>) -> Parsed<Place> {
        let root = if self.sees('$') {
            let (resource, mut index) = (self.resource(body)?, Vec::new());
            self.expect("[")?;
            while self.sees('%') {
                index.push(self.value(body)?);
                self.eat(",");
            }
            let bounds = self.word(BOUNDS).unwrap_or(Bounds::Checked);
            self.expect("]").map(|_| Root::Element { resource, index, bounds })?
        } else {
            Root::Local(self.refer("local", '&', &body.locals)?)
        };
        let path = std::iter::from_fn(|| self.after("[", |this| this.part(body)).transpose());
        Ok(Place { root, path: path.collect::<Parsed<_>>()? })
    }

    /// After its opening bracket.
    fn part(&mut self, body: &Body<'a>) -> Parsed<Part> {
        let part = match self.sees('%') {
            true => Part::Indexed { index: self.value(body)?, proved: self.eat("proved") },
            false => Part::Fixed(self.number()?),
        };
        self.expect("]").map(|_| part)
    }

    fn message(&mut self, body: &Body<'a>) -> Parsed<Message> {
        let mut values = Vec::new();
        let pieces = self.list(|this| {
            if this.peek().kind == Kind::Text {
                return this.text().map(Piece::Text);
            }
            values.push(this.value(body)?);
            Ok(Piece::Value(Style {
                notation: this.word(NOTATIONS).unwrap_or_default(),
                precision: this.after("precision", Self::number)?,
                width: this.after("width", Self::number)?.unwrap_or(0),
                zero_padded: this.eat("zeros"),
                left_aligned: this.eat("left"),
                signed: this.eat("signed"),
                prefixed: this.eat("prefixed"),
            }))
        })?;
        Ok(Message { pieces, values })
    }
}
