//! Whether patterns match every value of a type.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::tree::{Literal, Pattern};
use crate::types::{Scalar, Type};
use crate::value::Number;

/// Cases to look at before giving up.
const EFFORT: usize = 2_000_000;

/// The positions that lead to a scalar inside the value.
type Path = Vec<u32>;

/// The values whose scalars lie in these ranges. A pattern is a list of them.
type Region = BTreeMap<Path, RangeInclusive<i128>>;

pub(super) struct TooComplex;

/// A value that no pattern matches, written as a pattern.
pub(super) fn uncovered(ty: &Type, patterns: &[Pattern]) -> Result<Option<String>, TooComplex> {
    let mut search = Search { ty, chosen: BTreeMap::new(), effort: 0 };
    let mut regions = Vec::new();
    for pattern in patterns {
        regions.extend(search.regions(pattern, &mut Vec::new())?);
    }
    Ok(search.finds_gap(&regions.iter().collect::<Vec<_>>())?.then(|| search.written(ty, &mut Vec::new())))
}

fn integer(literal: &Literal) -> Option<i128> {
    match literal {
        Literal::Integer(number) => Some(*number),
        Literal::Constant(constant) => match constant.as_number()? {
            Number::Bool(truth) => Some(truth.into()),
            Number::Integer(number) => Some(number),
            Number::Float(_) => None,
        },
        Literal::Float(_) => None,
    }
}

struct Search<'a> {
    ty: &'a Type,
    chosen: BTreeMap<Path, i128>,
    effort: usize,
}

impl Search<'_> {
    fn spend(&mut self, effort: usize) -> Result<(), TooComplex> {
        self.effort += effort;
        if self.effort > EFFORT { Err(TooComplex) } else { Ok(()) }
    }

    /// A pattern for a float or a compound constant counts as matching nothing.
    fn regions(&mut self, pattern: &Pattern, path: &mut Path) -> Result<Vec<Region>, TooComplex> {
        let within = |range: Option<RangeInclusive<i128>>| {
            range.map(|range| Region::from([(path.clone(), range)])).into_iter().collect()
        };
        Ok(match pattern {
            Pattern::Wild => vec![Region::new()],
            Pattern::Bind(_, inner) => self.regions(inner, path)?,
            Pattern::Equal(literal) => within(integer(literal).map(|number| number..=number)),
            Pattern::Range { start, end, inclusive } => {
                let start = start.as_ref().map_or(Some(i128::MIN), integer);
                let end = end.as_ref().map_or(Some(i128::MAX), |end| Some(integer(end)? - i128::from(!inclusive)));
                within(start.zip(end).map(|(start, end)| start..=end))
            }
            Pattern::Or(alternatives, _) => alternatives
                .iter()
                .map(|alternative| self.regions(alternative, path))
                .collect::<Result<Vec<_>, _>>()?
                .concat(),
            Pattern::Parts(parts) => {
                let mut all = vec![Region::new()];
                for (position, part) in parts {
                    path.push(*position);
                    let choices = self.regions(part, path)?;
                    path.pop();
                    self.spend(all.len() * choices.len() * parts.len())?;
                    let both = |one: &Region, other: &Region| one.clone().into_iter().chain(other.clone()).collect();
                    all = all.iter().flat_map(|one| choices.iter().map(move |other| both(one, other))).collect();
                }
                all
            }
        })
    }

    /// Leaves the value that it finds in `chosen`.
    fn finds_gap(&mut self, regions: &[&Region]) -> Result<bool, TooComplex> {
        let open = |region: &&Region| region.keys().find(|path| !self.chosen.contains_key(*path)).cloned();
        let Some(paths) = regions.iter().map(open).collect::<Option<Vec<_>>>() else { return Ok(false) };
        let Some(path) = paths.into_iter().next() else { return Ok(true) };
        for value in self.candidates(&path, regions) {
            self.spend(regions.len())?;
            self.chosen.insert(path.clone(), value);
            let admits = |region: &&Region| region.get(&path).is_none_or(|range| range.contains(&value));
            if crate::lang::with_stack(|| self.finds_gap(&regions.iter().copied().filter(admits).collect::<Vec<_>>()))?
            {
                return Ok(true);
            }
        }
        self.chosen.remove(&path);
        Ok(false)
    }

    /// If some value of this scalar leads to a gap, one of these does.
    fn candidates(&self, path: &Path, regions: &[&Region]) -> BTreeSet<i128> {
        let all = match path.iter().try_fold(self.ty.clone(), |whole, position| whole.part(*position)) {
            Some(Type::Enum(declared)) => return declared.variants.iter().map(|(_, value)| (*value).into()).collect(),
            Some(Type::Sampler) => return (0..4).collect(),
            other => other.and_then(|ty| ty.stored_as()?.integer_range()).unwrap_or(0..=1),
        };
        let after = regions.iter().filter_map(|region| Some(region.get(path)?.end().saturating_add(1)));
        after.chain([*all.start()]).filter(|value| all.contains(value)).collect()
    }

    fn written(&self, ty: &Type, path: &mut Path) -> String {
        let Some((_, &value)) = self.chosen.iter().find(|(chosen, _)| chosen.starts_with(path)) else {
            return "_".to_owned();
        };
        let mut parts = Vec::new();
        for (position, part) in (0..).zip(ty.parts()) {
            path.push(position);
            parts.push(self.written(&part, path));
            path.pop();
        }
        match ty {
            Type::Enum(declared) => {
                let variant = declared.variants.iter().find(|(_, known)| i128::from(*known) == value);
                format!("{}::{}", declared.name, variant.map_or("_", |(name, _)| name))
            }
            Type::Scalar(Scalar::Bool) => (value != 0).to_string(),
            Type::Scalar(scalar)
                if scalar.is_signed_integer() && scalar.integer_range().is_some_and(|all| *all.start() == value) =>
            {
                format!("{scalar}::MIN")
            }
            Type::Option(_) if value == 0 => "None".to_owned(),
            Type::Option(_) => format!("Some({})", parts[1]),
            Type::Tuple(_) => format!("({})", parts.join(", ")),
            Type::Array(..) => format!("[{}]", parts.join(", ")),
            Type::Struct(declared) => {
                let fields: Vec<_> =
                    declared.fields.iter().zip(parts).map(|(field, part)| format!("{}: {part}", field.name)).collect();
                format!("{} {{ {} }}", declared.name, fields.join(", "))
            }
            _ => value.to_string(),
        }
    }
}
