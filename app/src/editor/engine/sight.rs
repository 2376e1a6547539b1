//! A value, boiled down to what a viewer or thumbnail draws of it.

use std::ops::Range;
use std::sync::Arc;

use weft_graph::types::WireType;
use weft_graph::value::{Plain, Value};
use weft_runtime::{Error, Session};

use super::painter::{Painter, Picture, drawable};
use super::resident::Resident;

const PLOT_COLUMNS: usize = 1024;
const BARS: usize = 64;
const ARROWS_A_SIDE: u32 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    Image,
    Heat,
    Arrows,
    Points,
    Plot,
    Histogram,
    #[default]
    Table,
}

impl Mode {
    /// The ways to show a type, the most telling first.
    pub fn all_for(ty: &WireType) -> &'static [Mode] {
        use Mode::*;
        match (ty.axes(), ty.element().as_ref().and_then(drawable)) {
            (0, _) | (_, None) => &[Table],
            (1, Some((_, 1))) => &[Plot, Histogram, Table],
            (1, Some((_, 2 | 3))) => &[Points, Plot, Histogram, Table],
            (1, _) => &[Plot, Points, Histogram, Table],
            (_, Some((_, 1))) => &[Heat, Image, Histogram, Table],
            (_, Some((_, 2))) => &[Heat, Arrows, Image, Histogram, Table],
            _ => &[Image, Heat, Histogram, Table],
        }
    }

    pub fn label(self) -> &'static str {
        ["Image", "Heat", "Arrows", "Points", "Plot", "Histogram", "Table"][self as usize]
    }
}

/// How much of a value is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Shape,
    Summary,
    Thumbnail,
    #[default]
    Full,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub detail: Detail,
    /// The type's first mode if it is `None` or does not apply.
    pub mode: Option<Mode>,
    /// One item of a heap, in place of the list.
    pub item: Option<usize>,
    /// Which plane of an array with more than two axes.
    pub slice: u32,
    /// The elements that a table shows.
    pub rows: Range<u64>,
    /// The row and column under the pointer.
    pub probe: Option<[u32; 2]>,
    /// How far 3-D points are turned and tilted.
    pub orbit: [f32; 2],
}

impl Look {
    /// The first element of the chosen plane, and its rows and columns.
    pub fn plane(&self, shape: &[u32]) -> (u64, [u32; 2]) {
        let (planes, [rows, columns]) =
            shape.split_last_chunk().map_or((1, [1, 1]), |(outer, plane)| (outer.iter().product(), *plane));
        (u64::from(self.slice.min(planes.saturating_sub(1))) * u64::from(rows) * u64::from(columns), [rows, columns])
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// The least and greatest finite number.
    pub range: Option<[f32; 2]>,
    pub nans: u32,
    pub infinities: u32,
}

pub struct Sight {
    pub ty: WireType,
    pub shape: Vec<u32>,
    pub mode: Mode,
    pub summary: Option<Summary>,
    pub probed: Option<([u32; 2], Plain)>,
    pub body: Body,
}

pub enum Body {
    Nothing,
    Plain(Plain),
    Picture(Arc<Picture>),
    /// For each component, the least and greatest number in each column of the plot.
    Curves(Vec<Vec<[f32; 2]>>),
    Bars(Vec<u32>),
    /// Rows of vectors, whose `x` runs along the first axis.
    Arrows(Vec<Vec<[f32; 2]>>),
    /// Elements, from this one on.
    Rows(u64, Vec<Plain>),
    Tree(Vec<Branch>),
}

/// A member of a pack at any depth, or an item of a heap.
pub struct Branch {
    /// `.view.far`, or the item's number.
    pub name: String,
    pub text: String,
}

impl Sight {
    fn new(ty: WireType, shape: Vec<u32>, body: Body) -> Self {
        Self { ty, shape, mode: Mode::Table, summary: None, probed: None, body }
    }

    pub fn picture(&self) -> Option<&Arc<Picture>> {
        match &self.body {
            Body::Picture(picture) => Some(picture),
            _ => None,
        }
    }

    pub fn caption(&self) -> String {
        caption(&self.ty, &self.shape)
    }

    /// The type with the shape, or with the value if that is plain.
    pub fn description(&self) -> String {
        match &self.body {
            Body::Plain(value) => format!("{} = {value}", self.ty),
            _ => self.caption(),
        }
    }
}

fn caption(ty: &WireType, shape: &[u32]) -> String {
    format!("{ty}   {}", shape.iter().map(u32::to_string).collect::<Vec<_>>().join(" × ")).trim_end().to_owned()
}

fn describe(value: &Value) -> String {
    match value {
        Value::Plain(plain) => plain.to_string(),
        Value::Array(array) => caption(&value.ty(), &array.shape),
        Value::Texture(texture) => caption(&value.ty(), &texture.shape),
        _ => value.ty().to_string(),
    }
}

pub fn look_at(
    session: &mut Session,
    output: &str,
    look: &Look,
    painter: &Painter,
    old: Option<&Arc<Picture>>,
) -> Result<Sight, Error> {
    let ty = session.module().output_type(output)?;
    if look.detail == Detail::Shape && ty.as_plain().is_none() {
        return Ok(Sight::new(ty, session.shape(output)?, Body::Nothing));
    }
    if let WireType::Pack(_) = ty {
        let branches = ty.leaves("").into_iter().map(|leaf| {
            let path = format!("{output}{}", leaf.name);
            let text = if leaf.ty.axes() == 0 {
                describe(&session.read(&path)?)
            } else {
                caption(&leaf.ty, &session.shape(&path)?)
            };
            Ok(Branch { name: leaf.name, text })
        });
        let body = Body::Tree(branches.collect::<Result<_, Error>>()?);
        return Ok(Sight::new(ty, Vec::new(), body));
    }
    match session.view(output)?.and_then(Resident::of_view) {
        Some(array) => look_at_array(ty, &array, look, painter, old),
        None => look_at_value(&session.read(output)?, look, painter, old),
    }
}

fn look_at_value(value: &Value, look: &Look, painter: &Painter, old: Option<&Arc<Picture>>) -> Result<Sight, Error> {
    match (value, Resident::upload(&painter.device, value)?) {
        (_, Some(array)) => look_at_array(value.ty(), &array, look, painter, old),
        (Value::Heap(heap), _) => match look.item.and_then(|item| heap.items.get(item)) {
            Some(item) => look_at_value(item, look, painter, old),
            None => {
                let branch = |(at, item): (usize, _)| Branch { name: at.to_string(), text: describe(item) };
                let body = Body::Tree(heap.items.iter().enumerate().map(branch).collect());
                Ok(Sight::new(value.ty(), vec![heap.items.len() as u32], body))
            }
        },
        (Value::Plain(plain), _) => {
            let nans = plain.numbers().iter().filter(|number| number.as_f64().is_nan()).count() as u32;
            let summary = Some(Summary { nans, ..Summary::default() });
            Ok(Sight { summary, ..Sight::new(value.ty(), Vec::new(), Body::Plain(plain.clone())) })
        }
        _ => Ok(Sight::new(value.ty(), Vec::new(), Body::Nothing)),
    }
}

fn look_at_array(
    ty: WireType,
    array: &Resident,
    look: &Look,
    painter: &Painter,
    old: Option<&Arc<Picture>>,
) -> Result<Sight, Error> {
    let (device, modes) = (&painter.device, Mode::all_for(&ty));
    let mode = look.mode.filter(|mode| modes.contains(mode)).unwrap_or(modes[0]);
    let (picture, summary) = painter.paint(array, mode, look, old)?;
    let (first, [rows, columns]) = look.plane(&array.shape);
    let all = || array.numbers(device, 0..array.count());
    let body = match (picture, mode, summary.and_then(|summary| summary.range)) {
        (Some(picture), ..) => Body::Picture(picture),
        _ if look.detail < Detail::Thumbnail => Body::Nothing,
        (_, Mode::Table, _) => Body::Rows(look.rows.start, array.elements(device, look.rows.clone())?),
        (_, Mode::Plot, Some(_)) => Body::Curves(curves(&all()?, array.count() as usize)),
        (_, Mode::Histogram, Some(range)) => Body::Bars(bars(&all()?, range)),
        (_, Mode::Arrows, Some(_)) => {
            Body::Arrows(arrows(&array.numbers(device, first..first + u64::from(rows * columns))?, rows, columns))
        }
        _ => Body::Nothing,
    };
    let mut probed = None;
    if let Some(at @ [row, column]) = look.probe.filter(|[row, column]| *row < rows && *column < columns) {
        let index = first + u64::from(row) * u64::from(columns) + u64::from(column);
        probed = array.elements(device, index..index + 1)?.pop().map(|element| (at, element));
    }
    Ok(Sight { ty, shape: array.shape.clone(), mode, summary, probed, body })
}

fn curves(numbers: &[f32], count: usize) -> Vec<Vec<[f32; 2]>> {
    let components = numbers.len() / count;
    let column = |elements: &[f32], component: usize| {
        let numbers = elements.iter().skip(component).step_by(components);
        numbers.fold([f32::NAN; 2], |[least, greatest], &number| [least.min(number), greatest.max(number)])
    };
    let columns = || numbers.chunks(count.div_ceil(PLOT_COLUMNS) * components);
    (0..components).map(|component| columns().map(|elements| column(elements, component)).collect()).collect()
}

fn bars(numbers: &[f32], [least, greatest]: [f32; 2]) -> Vec<u32> {
    let mut bars = vec![0; BARS];
    for number in numbers.iter().filter(|number| number.is_finite()) {
        bars[(((number - least) / (greatest - least) * BARS as f32) as usize).min(BARS - 1)] += 1;
    }
    bars
}

fn arrows(numbers: &[f32], rows: u32, columns: u32) -> Vec<Vec<[f32; 2]>> {
    let step = rows.max(columns).div_ceil(ARROWS_A_SIDE) as usize;
    let rows = numbers.as_chunks().0.chunks(columns as usize).step_by(step);
    rows.map(|row| row.iter().step_by(step).copied().collect()).collect()
}
