use super::labels::{Labels, quoted};
use super::types::literal;
use super::{Item, Printer, list, word};
use crate::ir::text::{BOUNDS, INLINE, NOTATIONS, UPDATES};
use crate::ir::{
    Argument, Block, Bound, Function, FunctionId, Instruction, LocalId, Message, Op, Parameter, Part, Piece, Place,
    Range, ResourceId, Root, TaskId, TaskKind, Update, ValueId,
};
use crate::limits::DEFAULT_RECURSION_DEPTH;
use crate::value::Style;

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let (function, label) = (&self.program.functions[id], self.item(Item::Function(id)));
        Body::new(self, function).print("fn", &label, None);
    }

    pub(super) fn task(&mut self, id: TaskId) {
        let (task, label) = (&self.program.tasks[id], self.item(Item::Task(id)));
        Body::new(self, &task.function).print("task", &label, Some(&task.kind));
    }
}

struct Body<'p, 'a> {
    printer: &'p mut Printer<'a>,
    function: &'a Function,
    values: Labels<ValueId>,
    locals: Labels<LocalId>,
    resources: Labels<ResourceId>,
}

impl<'p, 'a> Body<'p, 'a> {
    fn new(printer: &'p mut Printer<'a>, function: &'a Function) -> Self {
        Self { printer, function, values: Labels::new('%'), locals: Labels::new('&'), resources: Labels::new('$') }
    }

    fn print(mut self, keyword: &str, label: &str, kind: Option<&TaskKind>) {
        let Function { span, parameters, result, locals, body, inline, recursion_depth, .. } = self.function;
        let mut head = format!("\n{keyword} {label}({})", list(parameters, |one| self.declare(one.as_argument())));
        head.extend(result.iter().map(|ty| format!(" -> {}", self.printer.types.plain(ty))));
        head.extend(kind.map(|kind| self.kind(kind)));
        head += &word(INLINE, *inline);
        head.extend((*recursion_depth != DEFAULT_RECURSION_DEPTH).then(|| format!(" depth {recursion_depth}")));
        head += &self.printer.span(*span);
        self.printer.line(head + " {");
        for local in locals.ids().filter(|local| !parameters.contains(&Parameter::Local(*local))) {
            let local = self.declare(Argument::Local(local));
            self.printer.line(format!("    let {local}"));
        }
        self.block(body);
        self.printer.line("}");
    }

    fn kind(&mut self, kind: &TaskKind) -> String {
        let ranges =
            list(kind.ranges(), |Range { start, end }| format!("{} to {}", self.bound(*start), self.bound(*end)));
        match kind {
            TaskKind::Serial => " serial".to_owned(),
            TaskKind::Parallel(_) => format!(" parallel({ranges})"),
            TaskKind::Workgroup { lanes, shared, .. } => {
                let shared = list(shared, |id| self.declare(Argument::Resource(*id)));
                format!(" workgroup({ranges}) lanes {lanes} shared({shared})")
            }
        }
    }

    fn bound(&mut self, bound: Bound) -> String {
        match bound {
            Bound::Constant(number) => number.to_string(),
            Bound::Extent { resource, axis } => format!("extent {} {axis}", self.resource(resource)),
            Bound::Content(resource) => self.resource(resource),
        }
    }

    fn value(&mut self, id: ValueId) -> String {
        self.values.label(id, self.function.values.get(id).and_then(|value| value.name.as_deref()))
    }

    fn values(&mut self, ids: &[ValueId]) -> String {
        list(ids, |id| self.value(*id))
    }

    fn resource(&mut self, id: ResourceId) -> String {
        self.resources.label(id, self.function.resources.get(id).map(|resource| &*resource.name))
    }

    fn argument(&mut self, argument: Argument) -> String {
        match argument {
            Argument::Value(id) => self.value(id),
            Argument::Local(id) => self.locals.label(id, self.function.locals.get(id).map(|local| &*local.name)),
            Argument::Resource(id) => self.resource(id),
        }
    }

    /// With its type.
    fn declare(&mut self, thing: Argument) -> String {
        let (function, types) = (self.function, &mut self.printer.types);
        let ty = match thing {
            Argument::Value(id) => function.values.get(id).map(|value| types.plain(&value.ty)),
            Argument::Local(id) => function.locals.get(id).map(|local| types.plain(&local.ty)),
            Argument::Resource(id) => function
                .resources
                .get(id)
                .map(|one| format!("{}{}", if one.writable { "mut " } else { "" }, types.wire(&one.ty))),
        };
        format!("{}: {}", self.argument(thing), ty.as_deref().unwrap_or("?"))
    }

    fn block(&mut self, block: &Block) {
        self.printer.indent += 1;
        block.iter().for_each(|instruction| self.instruction(instruction));
        self.printer.indent -= 1;
    }

    fn instruction(&mut self, Instruction { result, op, span }: &Instruction) {
        let defined = match op {
            Op::Item { item, .. } | Op::Resolve { item, .. } => Some(Argument::Resource(*item)),
            _ => result.map(Argument::Value),
        };
        let defined = defined.map(|defined| self.declare(defined) + " = ").unwrap_or_default();
        let line = defined + &self.op(op) + &self.printer.span(*span);
        let mut blocks = op.blocks();
        let Some(first) = blocks.next() else { return self.printer.line(line) };
        self.printer.line(line + " {");
        self.block(first);
        for otherwise in blocks.filter(|block| !block.is_empty()) {
            self.printer.line("} else {");
            self.block(otherwise);
        }
        self.printer.line("}");
    }

    fn op(&mut self, op: &Op) -> String {
        match op {
            Op::Constant(plain) => format!("const {}", literal(plain)),
            Op::Compose(parts) => format!("compose({})", self.values(parts)),
            Op::Splat { value } => format!("splat {}", self.value(*value)),
            Op::Extract { value, part } => format!("extract {}{}", self.value(*value), self.part(*part)),
            Op::Builtin { builtin, operands } => format!("{}({})", builtin.name(), self.values(operands)),
            Op::Convert { value } => format!("convert {}", self.value(*value)),
            Op::Bitcast { value } => format!("bitcast {}", self.value(*value)),
            Op::Load { place } => format!("load {}", self.place(place)),
            Op::Store { place, value } => format!("store {}, {}", self.place(place), self.value(*value)),
            Op::Update { place, update: Update::ExchangeIf { expected }, value } => {
                format!("update exchange_if {} {}, {}", self.value(*expected), self.place(place), self.value(*value))
            }
            Op::Update { place, update, value } => {
                format!("update{} {}, {}", word(UPDATES, *update), self.place(place), self.value(*value))
            }
            Op::Extent { resource, axis } => format!("extent {} {axis}", self.resource(*resource)),
            Op::Item { heap, index, .. } => format!("item {}[{}]", self.resource(*heap), self.value(*index)),
            Op::Holds { heap, index, ty } => {
                format!("holds {}[{}] {}", self.resource(*heap), self.value(*index), self.printer.types.wire(ty))
            }
            Op::Handle { heap, index } => format!("handle {}[{}]", self.resource(*heap), self.value(*index)),
            Op::Resolve { handle, .. } => format!("resolve {}", self.value(*handle)),
            Op::Sample { texture, sampler, at } => {
                format!("sample {}, {}", self.resource(*texture), self.values(&[*sampler, *at]))
            }
            Op::Call { function, arguments } => {
                format!(
                    "call {}({})",
                    self.printer.item(Item::Function(*function)),
                    list(arguments, |one| self.argument(*one))
                )
            }
            Op::If { condition, .. } => format!("if {}", self.value(*condition)),
            Op::Loop { .. } => "loop".to_owned(),
            Op::For { counter, start, end, .. } => {
                format!("for {} in {} to {}", self.value(*counter), self.value(*start), self.value(*end))
            }
            Op::Break => "break".to_owned(),
            Op::Continue => "continue".to_owned(),
            Op::Return { value: None } => "return".to_owned(),
            Op::Return { value: Some(value) } => format!("return {}", self.value(*value)),
            Op::Lane => "lane".to_owned(),
            Op::Barrier => "barrier".to_owned(),
            Op::Subgroup { operation, operands } => format!("subgroup {}({})", operation.name(), self.values(operands)),
            Op::Print(message) => format!("print({})", self.message(message)),
            Op::Fail(message) => format!("fail({})", self.message(message)),
            Op::TooDeep { function, limit } => format!("too_deep {} {limit}", quoted(function)),
            Op::Stage(stage) => format!("stage {stage}"),
        }
    }

    fn place(&mut self, Place { root, path }: &Place) -> String {
        let root = match root {
            Root::Local(local) => self.argument(Argument::Local(*local)),
            Root::Element { resource, index, bounds } => {
                format!("{}[{}{}]", self.resource(*resource), self.values(index), word(BOUNDS, *bounds))
            }
        };
        path.iter().fold(root, |all, part| all + &self.part(*part))
    }

    fn part(&mut self, part: Part) -> String {
        match part {
            Part::Fixed(position) => format!("[{position}]"),
            Part::Indexed { index, proved } => {
                format!("[{}{}]", self.value(index), if proved { " proved" } else { "" })
            }
        }
    }

    fn message(&mut self, Message { pieces, values }: &Message) -> String {
        let mut values = values.iter();
        list(pieces, |piece| match piece {
            Piece::Text(text) => quoted(text),
            Piece::Value(style) => values.next().map_or("?".to_owned(), |value| self.value(*value)) + &styled(*style),
        })
    }
}

fn styled(Style { notation, precision, width, zero_padded, left_aligned, signed, prefixed }: Style) -> String {
    let mut text = word(NOTATIONS, notation);
    text.extend(precision.map(|digits| format!(" precision {digits}")));
    text.extend((width > 0).then(|| format!(" width {width}")));
    let flags = [(zero_padded, " zeros"), (left_aligned, " left"), (signed, " signed"), (prefixed, " prefixed")];
    text.extend(flags.iter().filter(|(set, _)| *set).map(|(_, word)| *word));
    text
}
