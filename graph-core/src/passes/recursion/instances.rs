//! A stack cannot hold a reference, so a function gets an instance for each way in which the entry's
//! references reach its parameters. There is more than one only if a call swaps them.

use indexmap::IndexSet;

use crate::Diagnostic;
use crate::ir::{Arena, Argument, Function, FunctionId, Op, Parameter, walk};
use crate::limits::RECURSIVE_INSTANCES;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub function: FunctionId,
    /// For each parameter, what the entry was given for it. It is `None` for a value that varies.
    pub given: Vec<Option<Argument>>,
}

/// Those that an entry reaches, itself first.
pub(super) struct Instances<'a> {
    functions: &'a Arena<Function>,
    pub cycle: &'a [FunctionId],
    /// The value parameters, by function and position, that are not the same in every call.
    varying: IndexSet<(FunctionId, usize)>,
    pub all: IndexSet<Instance>,
}

pub(super) fn find<'a>(
    functions: &'a Arena<Function>,
    cycle: &'a [FunctionId],
    entry: FunctionId,
) -> Result<Instances<'a>, Diagnostic> {
    let mut instances = Instances { functions, cycle, varying: IndexSet::new(), all: IndexSet::new() };
    let given: Vec<_> = functions[entry].parameters.iter().map(|parameter| Some(parameter.as_argument())).collect();
    let mut visited = 0;
    loop {
        if instances.all.is_empty() {
            instances.all.insert(instances.instance(entry, given.clone()));
            visited = 0;
        }
        let Some(caller) = instances.all.get_index(visited).cloned() else { return Ok(instances) };
        visited += 1;
        let mut called = Vec::new();
        walk(&functions[caller.function].body, &mut |instruction| match &instruction.op {
            Op::Call { function, arguments } if cycle.contains(function) => {
                called.push(instances.callee(&caller, *function, arguments));
            }
            _ => {}
        });
        // A value that turns out to vary starts the search again.
        if called.into_iter().any(|callee| !instances.admit(callee)) {
            instances.all.clear();
        }
        if instances.all.len() > RECURSIVE_INSTANCES.max(cycle.len()) {
            let name = &functions[entry].name;
            let message = format!("`{name}` recurses with its references in more than {RECURSIVE_INSTANCES} orders");
            return Err(Diagnostic::new(message).help("pass each reference on in the position that it came in"));
        }
    }
}

impl Instances<'_> {
    pub fn callee(&self, caller: &Instance, callee: FunctionId, arguments: &[Argument]) -> Instance {
        let parameters = &self.functions[caller.function].parameters;
        let given =
            |argument: &Argument| caller.given[parameters.iter().position(|one| one.as_argument() == *argument)?];
        self.instance(callee, arguments.iter().map(given).collect())
    }

    fn instance(&self, function: FunctionId, given: Vec<Option<Argument>>) -> Instance {
        let steady =
            |(position, given): (usize, Option<_>)| given.filter(|_| !self.varying.contains(&(function, position)));
        Instance { function, given: given.into_iter().enumerate().map(steady).collect() }
    }

    /// False if it shows that a value varies which was taken not to.
    fn admit(&mut self, instance: Instance) -> bool {
        let known = self.varying.len();
        if let Some(other) = self.all.iter().find(|other| other.function == instance.function) {
            let parameters = self.functions[instance.function].parameters.iter().enumerate();
            let differing = parameters.filter(|(position, parameter)| {
                matches!(parameter, Parameter::Value(_)) && other.given[*position] != instance.given[*position]
            });
            self.varying.extend(differing.map(|(position, _)| (instance.function, position)));
        }
        self.all.insert(instance);
        self.varying.len() == known
    }
}
