use super::{Function, ResourceId};

/// What one step launches.
///
/// The function returns nothing. Its parameters are an `i32` value for each range of `kind`, then a
/// resource for each argument of the launch. No two of those resources share memory if either is
/// writable.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub kind: TaskKind,
    pub function: Function,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TaskKind {
    /// Runs once.
    Serial,
    /// Runs once for each index in one to four ranges, in any order or all at once.
    Parallel(Vec<Range>),
    /// Runs `lanes` threads together for each index in `groups`.
    Workgroup {
        lanes: u32,
        groups: Range,
        /// Plain resources that each group has for itself, zeroed at its start.
        shared: Vec<ResourceId>,
    },
}

impl TaskKind {
    pub fn ranges(&self) -> &[Range] {
        match self {
            Self::Serial => &[],
            Self::Parallel(ranges) => ranges,
            Self::Workgroup { groups, .. } => std::slice::from_ref(groups),
        }
    }
}

/// From `start` up to but without `end`; empty if that is no greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub start: Bound,
    pub end: Bound,
}

/// A number that is known when the task starts. Its resource is a parameter of the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Constant(i32),
    Extent {
        resource: ResourceId,
        axis: u8,
    },
    /// The content of a plain `i32`.
    Content(ResourceId),
}

impl Bound {
    pub fn resource(self) -> Option<ResourceId> {
        match self {
            Self::Constant(_) => None,
            Self::Extent { resource, .. } | Self::Content(resource) => Some(resource),
        }
    }
}
