//! What a task does with each of its resources, through all its calls.

use std::collections::HashMap;

use super::reachable;
use crate::ir::{
    Arena, Argument, Builtin, Function, FunctionId, Instruction, Op, Parameter, Part, Place, ResourceId, Root, Span,
    Task, TaskKind, ValueId, walk,
};

/// Each span is the first instruction of its kind. A heap's use includes that of its items.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Use {
    /// Whether anything refers to it, if only for its shape.
    pub mentioned: bool,
    pub loaded: Option<Span>,
    pub stored: Option<Span>,
    pub updated: Option<Span>,
    pub sampled: bool,
    /// Whether handles to its items are made.
    pub handled: bool,
    /// Whether some update is an exchange, yields its old value, or differs in kind from another.
    irreducible: bool,
    combined_by: Option<Builtin>,
    does_more_than_add: bool,
    /// For each index of a write, from the outermost in, the parameter that it is in every write.
    written_at: Vec<Option<Key>>,
    /// Whether no two threads of the task write one element. Racing reads are not weft's concern.
    pub private: bool,
}

/// A value parameter by position, or a part of it.
type Key = (usize, Option<u32>);

impl Use {
    pub fn is_written(&self) -> bool {
        self.stored.is_some() || self.updated.is_some()
    }

    /// Whether every update adds or subtracts.
    pub fn only_adds(&self) -> bool {
        self.updated.is_some() && !self.does_more_than_add
    }

    /// If threads only combine values into it, in any order and without looking: with what.
    /// Subtracting counts as adding.
    pub fn reduction(&self) -> Option<Builtin> {
        self.combined_by.filter(|_| !self.irreducible && self.loaded.is_none() && self.stored.is_none())
    }

    fn include(&mut self, other: &Use, at: Vec<Option<Key>>) {
        if other.is_written() && self.is_written() {
            self.written_at = self.written_at.iter().zip(at).map(|(old, new)| old.filter(|_| *old == new)).collect();
        } else if other.is_written() {
            self.written_at = at;
        }
        self.mentioned |= other.mentioned;
        self.loaded = self.loaded.or(other.loaded);
        self.stored = self.stored.or(other.stored);
        self.updated = self.updated.or(other.updated);
        self.sampled |= other.sampled;
        self.does_more_than_add |= other.does_more_than_add;
        self.handled |= other.handled;
        self.irreducible |= other.irreducible || self.combined_by.zip(other.combined_by).is_some_and(|(a, b)| a != b);
        self.combined_by = self.combined_by.or(other.combined_by);
    }
}

/// Answers for many tasks of one program, sharing the work on the functions that they call.
#[derive(Default)]
pub struct Uses(HashMap<FunctionId, Vec<Use>>);

impl Uses {
    /// The use of each resource of the task's function, by its index in the arena.
    pub fn of_task(&mut self, functions: &Arena<Function>, task: &Task) -> Vec<Use> {
        let mut uses = self.of_function(functions, &task.function);
        for one in &mut uses {
            one.private = !one.is_written()
                || match &task.kind {
                    TaskKind::Serial => true,
                    TaskKind::Parallel(ranges) => {
                        (0..ranges.len()).all(|axis| one.written_at.contains(&Some((axis, None))))
                    }
                    TaskKind::Workgroup { .. } => false,
                };
        }
        for range in task.kind.ranges() {
            for resource in [range.start, range.end].iter().filter_map(|bound| bound.resource()) {
                uses[resource.index()].mentioned = true;
            }
        }
        uses
    }

    /// The use of each resource of a function, by its index in the arena. `private` is not set.
    pub fn of_function(&mut self, functions: &Arena<Function>, function: &Function) -> Vec<Use> {
        let mut fresh = reachable(functions, function);
        fresh.retain(|id| !self.0.contains_key(id));
        // Recursion needs more than one round.
        let mut changed = !fresh.is_empty();
        while std::mem::take(&mut changed) {
            for &id in fresh.iter().rev() {
                let uses = Scan::run(functions, &self.0, &functions[id], self.0.get(&id));
                changed |= self.0.get(&id) != Some(&uses);
                self.0.insert(id, uses);
            }
        }
        Scan::run(functions, &self.0, function, None)
    }
}

struct Scan<'a> {
    functions: &'a Arena<Function>,
    callees: &'a HashMap<FunctionId, Vec<Use>>,
    keys: HashMap<ValueId, Key>,
    composed: HashMap<ValueId, &'a [ValueId]>,
    /// The heap and index of each item.
    items: HashMap<ResourceId, (ResourceId, ValueId)>,
    uses: Vec<Use>,
}

impl<'a> Scan<'a> {
    /// Starting from the `earlier` round's answer makes the rounds monotonic.
    fn run(
        functions: &'a Arena<Function>,
        callees: &'a HashMap<FunctionId, Vec<Use>>,
        function: &'a Function,
        earlier: Option<&Vec<Use>>,
    ) -> Vec<Use> {
        let keys = function.parameters.iter().enumerate().filter_map(|(position, parameter)| match parameter {
            Parameter::Value(value) => Some((*value, (position, None))),
            _ => None,
        });
        let uses = earlier.cloned().unwrap_or_else(|| vec![Use::default(); function.resources.len()]);
        let mut scan =
            Scan { functions, callees, keys: keys.collect(), composed: HashMap::new(), items: HashMap::new(), uses };
        walk(&function.body, &mut |instruction| scan.instruction(instruction));
        scan.uses
    }

    fn key(&self, value: ValueId, part: Option<u32>) -> Option<Key> {
        match (part, self.composed.get(&value)) {
            (None, _) => self.keys.get(&value).copied(),
            (Some(part), Some(parts)) => self.key(*parts.get(part as usize)?, None),
            (Some(_), None) => self.keys.get(&value).filter(|key| key.1.is_none()).map(|key| (key.0, part)),
        }
    }

    fn record(&mut self, resource: ResourceId, one: &Use, mut at: Vec<Option<Key>>) {
        self.uses[resource.index()].include(one, at.clone());
        if let Some(&(heap, index)) = self.items.get(&resource) {
            at.insert(0, self.key(index, None));
            self.uses[heap.index()].include(one, at);
        }
    }

    fn access(&mut self, place: &Place, one: Use) {
        if let Root::Element { resource, index, .. } = &place.root {
            let at = index.iter().map(|value| self.key(*value, None)).collect();
            self.record(*resource, &Use { mentioned: true, ..one }, at);
        }
    }

    fn instruction(&mut self, Instruction { result, op, span }: &'a Instruction) {
        let (span, mentioned) = (Some(*span), Use { mentioned: true, ..Use::default() });
        match op {
            Op::Compose(parts) => self.composed.extend(result.map(|result| (result, parts.as_slice()))),
            Op::Extract { value, part: Part::Fixed(part) } => {
                let key = self.key(*value, Some(*part));
                self.keys.extend(result.zip(key));
            }
            Op::Load { place } => self.access(place, Use { loaded: span, ..Use::default() }),
            Op::Store { place, .. } => self.access(place, Use { stored: span, ..Use::default() }),
            Op::Update { place, update, .. } => {
                let combined_by = update.builtin().map(|with| if with == Builtin::Sub { Builtin::Add } else { with });
                let irreducible = result.is_some() || combined_by.is_none();
                let does_more_than_add = combined_by != Some(Builtin::Add);
                self.access(
                    place,
                    Use { updated: span, combined_by, irreducible, does_more_than_add, ..Use::default() },
                );
            }
            Op::Item { item, heap, index } => {
                self.items.insert(*item, (*heap, *index));
                self.record(*heap, &mentioned, Vec::new());
            }
            Op::Extent { resource, .. } | Op::Holds { heap: resource, .. } => {
                self.record(*resource, &mentioned, Vec::new());
            }
            Op::Handle { heap, .. } => self.record(*heap, &Use { handled: true, ..mentioned }, Vec::new()),
            Op::Sample { texture, .. } => {
                self.record(*texture, &Use { sampled: true, loaded: span, ..mentioned }, Vec::new());
            }
            Op::Call { function, arguments } => self.call(*function, arguments),
            _ => {}
        }
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Argument]) {
        let Some(uses) = self.callees.get(&callee) else {
            return;
        };
        for pair in self.functions[callee].parameters.iter().zip(arguments) {
            if let (Parameter::Resource(theirs), Argument::Resource(ours)) = pair {
                let translate = |key: &Option<Key>| match key.map(|(position, part)| (arguments[position], part)) {
                    Some((Argument::Value(value), part)) => self.key(value, part),
                    _ => None,
                };
                let one = &uses[theirs.index()];
                let at = one.written_at.iter().map(translate).collect();
                self.record(*ours, one, at);
            }
        }
    }
}
