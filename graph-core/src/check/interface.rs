use super::fit::fits;
use super::handles::holds_handles;
use super::language::{Language, fragment};
use super::outline::Port;
use crate::Diagnostic;
use crate::document::Input;
use crate::project::Definition;
use crate::types::WireType;
use crate::value::{Plain, Value};

/// An input as the graph's callers see it.
#[derive(Clone)]
pub(super) struct Parameter {
    pub port: Port,
    /// Each with the input's field that it is about.
    pub errors: Vec<(&'static str, Diagnostic)>,
    /// The type is written, though it may be wrong.
    pub typed: bool,
    /// Something is wrong, though the error may have been reported elsewhere.
    pub broken: bool,
}

pub(super) fn interface(language: &mut Language, definition: &Definition) -> Vec<Parameter> {
    let inputs = &definition.graph().inputs;
    inputs.iter().map(|(name, input)| Parameter::new(language, definition, name, input)).collect()
}

impl Parameter {
    fn new(language: &mut Language, definition: &Definition, name: &str, input: &Input) -> Self {
        let port = Port {
            type_text: input.ty.clone().unwrap_or_default(),
            required: input.default.is_none() && input.file.is_none(),
            default: input.default.clone(),
            range: input.range,
            ..Port::argument(name, None)
        };
        let mut this = Self { port, errors: Vec::new(), typed: input.ty.is_some(), broken: false };
        if let Some(text) = &input.ty {
            this.port.ty = this.accept("type", language.resolve_type(definition.unit, text));
        }
        if let Some(text) = input.default.as_ref().filter(|_| !this.broken) {
            let ty = this.port.ty.as_ref();
            let default = language.constant(definition.unit, &fragment("default", text), ty);
            let default = default.and_then(|value| match ty {
                Some(ty) => as_value(name, value.clone(), ty).map(|_| value).map_err(|error| vec![error]),
                None => Ok(value),
            });
            this.port.value = this.accept("default", default);
        }
        this.check_file_and_range(input);
        this
    }

    fn check_file_and_range(&mut self, input: &Input) {
        if input.file.is_some() && input.ty.is_none() {
            self.refuse("file", Diagnostic::new("an input with a `file` needs a `type`"));
        }
        if input.file.is_some() && self.port.ty.as_ref().is_some_and(WireType::holds_handles) {
            self.refuse("file", holds_handles("a file", &self.port.type_text));
        }
        if let Some((start, end)) = input.range.filter(|(start, end)| !(start <= end && (end - start).is_finite())) {
            self.refuse(
                "range",
                Diagnostic::new(format!("a range runs from a number up to another, not from {start} to {end}")),
            );
        }
    }

    fn accept<T>(&mut self, field: &'static str, outcome: super::Outcome<T>) -> Option<T> {
        self.broken |= outcome.is_err();
        outcome.map_err(|errors| self.errors.extend(errors.into_iter().map(|error| (field, error)))).ok()
    }

    fn refuse(&mut self, field: &'static str, error: Diagnostic) {
        self.accept::<()>(field, Err(vec![error]));
    }

    /// Its type when nobody calls the graph: the written one, or else that of its default.
    pub fn own_type(&self) -> Option<WireType> {
        self.port.ty.clone().or_else(|| Some(self.port.value.as_ref()?.ty().clone().into()))
    }
}

/// A constant as a value for the input called `name`.
pub(super) fn as_value(name: &str, constant: Plain, ty: &WireType) -> Result<Value, Diagnostic> {
    let own = constant.ty().clone().into();
    fits(&own, ty).map_err(|misfit| misfit.explain(name, &own, ty))?;
    Value::from_constant(constant, ty).ok_or_else(|| Diagnostic::new(format!("a constant cannot be a `{ty}`")))
}
