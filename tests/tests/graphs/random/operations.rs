//! The kernels and expressions of random graphs, each with what it computes.

use std::collections::BTreeMap;
use std::num::Wrapping;

pub type Int = Wrapping<i32>;
pub type Members = BTreeMap<String, Datum>;

/// What a wire carries. A `bool` is 0 or 1, a grid is its rows, one after another, and handles are what they name.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Int(Int),
    Array(Vec<Int>),
    Heap(Vec<Vec<Int>>),
    Pack(Members),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Int,
    Bool,
    /// An array as long as the main graph's input.
    Row,
    /// An array of any length.
    List,
    /// [`COLUMNS`] numbers for each of a row's.
    Grid,
    Heap,
    Bundle,
    Nest,
    /// A texture with a texel for each of a row's numbers.
    Picture,
    /// Three handles, which neither a state nor an output of the main graph can hold.
    Links,
}

const COLUMNS: i32 = 5;

impl Kind {
    pub const ALL: [Kind; 10] = [
        Self::Int,
        Self::Bool,
        Self::Row,
        Self::List,
        Self::Grid,
        Self::Heap,
        Self::Bundle,
        Self::Nest,
        Self::Picture,
        Self::Links,
    ];

    pub fn type_name(self) -> &'static str {
        ["i32", "bool", "Row", "Row", "Grid", "Heap<Row>", "Bundle", "Nest", "Texture2D", "Links"][self as usize]
    }

    pub fn members(self) -> &'static [(&'static str, Kind)] {
        match self {
            Self::Bundle => &[("row", Self::Row), ("list", Self::List), ("k", Self::Int), ("rows", Self::Heap)],
            Self::Nest => &[("inner", Self::Bundle), ("row", Self::Row)],
            _ => &[],
        }
    }

    pub fn fits(self, port: Kind) -> bool {
        self == port || (self, port) == (Self::Row, Self::List)
    }
}

impl Datum {
    pub fn int(&self) -> Int {
        let Self::Int(number) = self else { panic!("{self:?} is no number") };
        *number
    }

    pub fn array(&self) -> &[Int] {
        let Self::Array(items) = self else { panic!("{self:?} is no array") };
        items
    }

    fn heap(&self) -> &[Vec<Int>] {
        let Self::Heap(items) = self else { panic!("{self:?} is no heap") };
        items
    }

    pub fn members(&self) -> &Members {
        let Self::Pack(members) = self else { panic!("{self:?} is no pack") };
        members
    }

    fn with(&self, name: &str, member: Datum) -> Datum {
        Self::Pack(self.members().clone().into_iter().chain([(name.to_owned(), member)]).collect())
    }
}

impl From<i32> for Datum {
    fn from(number: i32) -> Self {
        Self::Int(Wrapping(number))
    }
}

pub struct Operation {
    /// A kernel's name, or an expression.
    pub code: &'static str,
    pub ports: &'static [(&'static str, Kind)],
    /// An expression has one, without a name.
    pub results: &'static [(&'static str, Kind)],
    /// From a value for each port to one for each result.
    pub model: fn(&[Datum]) -> Vec<Datum>,
}

impl Operation {
    pub fn is_expression(&self) -> bool {
        self.results[0].0.is_empty()
    }
}

fn at(list: &[Int], i: i32) -> Int {
    if list.is_empty() { Wrapping(-1) } else { list[i.rem_euclid(list.len() as i32) as usize] }
}

fn item(rows: &Datum, k: i32, i: i32) -> Int {
    let rows = rows.heap();
    if rows.is_empty() { Wrapping(-2) } else { at(&rows[k as usize % rows.len()], i) }
}

fn array(length: usize, element: impl Fn(i32) -> Int) -> Datum {
    Datum::Array((0..length as i32).map(element).collect())
}

fn map(old: &Datum, element: impl Fn(i32, Int) -> Int) -> Datum {
    array(old.array().len(), |i| element(i, old.array()[i as usize]))
}

fn both(given: &[Datum]) -> Vec<Datum> {
    let x = map(&given[0], |i, x| x + at(given[1].array(), i));
    let list = map(&given[1], |i, old| old ^ at(x.array(), i + 1));
    vec![x, list]
}

fn centre(given: &[Datum]) -> Vec<Datum> {
    let sum: Int = given[0].array().iter().sum();
    vec![map(&given[0], |_, x| x - sum), Datum::Int(sum)]
}

fn stir(given: &[Datum]) -> Vec<Datum> {
    let row = |(row, n): (&Vec<Int>, i32)| row.iter().map(|x| x + given[0].int() + Wrapping(n)).collect();
    vec![Datum::Heap(given[1].heap().iter().zip(0..).map(row).collect())]
}

fn relink(given: &[Datum]) -> Vec<Datum> {
    let mut links = given[2].heap().to_vec();
    links[given[1].int().0 as usize & 1] = given[0].array().to_vec();
    vec![Datum::Heap(links)]
}

fn work(given: &[Datum]) -> Vec<Datum> {
    let own = given[0].members();
    let row = map(&own["row"], |i, x| x + own["k"].int() * at(own["list"].array(), i) + item(&own["rows"], i, 0));
    vec![given[0].with("row", row)]
}

fn dig(given: &[Datum]) -> Vec<Datum> {
    let (outer, inner) = (given[0].members(), given[0].members()["inner"].members());
    let list = map(&inner["list"], |i, x| x + at(outer["row"].array(), i) + at(inner["row"].array(), -i));
    vec![given[0].with("inner", outer["inner"].with("list", list))]
}

fn relax(given: &[Datum]) -> Vec<Datum> {
    let grid = given[0].array();
    let (rows, cell) = (grid.len() as i32 / COLUMNS, |i: i32, j: i32| grid[(i * COLUMNS + j) as usize]);
    vec![map(&given[0], |position, _| {
        let (i, j) = (position / COLUMNS, position % COLUMNS);
        cell((i - 1).max(0), j) + Wrapping(2) * cell(i, (j + 1).min(COLUMNS - 1))
            - cell((i + 1) % rows, (j + COLUMNS - 1) % COLUMNS)
    })]
}

macro_rules! operations {
    ($($code:literal ($($port:ident: $kind:ident),*) -> ($($result:literal: $made:ident),*) = $model:expr;)*) => {
        pub const OPERATIONS: &[Operation] = &[$(Operation {
            code: $code,
            ports: &[$((stringify!($port), Kind::$kind)),*],
            results: &[$(($result, Kind::$made)),*],
            model: $model,
        }),*];
    };
}

// The first operation that yields a kind takes only numbers, rows and heaps, so that any graph can make one.
operations! {
    "a < b" (a: Int, b: Int) -> ("": Bool) = |v| vec![i32::from(v[0].int() < v[1].int()).into()];
    "spread" (x: Row) -> ("grid": Grid) = |v| vec![array(v[0].array().len() * COLUMNS as usize, |n| {
        at(v[0].array(), n / COLUMNS) * Wrapping(n % COLUMNS + 1) + Wrapping(n % COLUMNS)
    })];
    "a & 2 == 0" (a: Int) -> ("": Bool) = |v| vec![i32::from(v[0].int().0 & 2 == 0).into()];
    "a & 3" (a: Int) -> ("": Int) = |v| vec![(v[0].int().0 & 3).into()];
    "a - b" (a: Int, b: Int) -> ("": Int) = |v| vec![Datum::Int(v[0].int() - v[1].int())];
    "a.len()" (a: List) -> ("": Int) = |v| vec![(v[0].array().len() as i32).into()];
    "x + y + y" (x: Row, y: Row) -> ("": Row) =
        |v| vec![map(&v[0], |i, x| x + Wrapping(2) * at(v[1].array(), i))];
    "x * k + k" (x: Row, k: Int) -> ("": Row) = |v| vec![map(&v[0], |_, x| x * v[1].int() + v[1].int())];
    "x ^ (x >> 3)" (x: List) -> ("": List) = |v| vec![map(&v[0], |_, x| x ^ (x >> 3))];
    "g - h" (g: Grid, h: Grid) -> ("": Grid) = |v| vec![map(&v[0], |n, g| g - at(v[1].array(), n))];
    "bump" (k: Int, x: Row) -> ("x": Row) = |v| vec![map(&v[1], |i, x| Wrapping(3) * x + v[0].int() + Wrapping(i))];
    "mirror" (list: List, x: Row) -> ("x": Row) = |v| vec![map(&v[1], |i, x| x + at(v[0].array(), -1 - i))];
    "shift" (x: Row) -> ("y": Row) =
        |v| vec![map(&v[0], |i, _| at(v[0].array(), (i - 1).max(0)) - Wrapping(2) * at(v[0].array(), i + 1))];
    "sparse" (x: Row, k: Int) -> ("y": Row) =
        |v| vec![map(&v[0], |_, x| if (x + v[1].int()).0 & 1 == 0 { x } else { Wrapping(0) })];
    "both" (x: Row, list: List) -> ("x": Row, "list": List) = both;
    "total" (list: List) -> ("out": Int) =
        |v| vec![Datum::Int(map(&v[0], |i, x| x * Wrapping(i + 1)).array().iter().sum())];
    "centre" (x: Row) -> ("x": Row, "out": Int) = centre;
    "tally" (list: List) -> ("bins": List) =
        |v| vec![array(8, |bin| Wrapping(v[0].array().iter().filter(|x| x.0 & 7 == bin).count() as i32))];
    "resize" (list: List, k: Int) -> ("y": List) =
        |v| vec![array((v[1].int().0 & 15) as usize, |i| at(v[0].array(), 2 * i))];
    "poke" (k: Int, list: List) -> ("list": List) = |v| vec![map(&v[1], |i, x| if i == 0 { x + v[0].int() } else { x })];
    "heads" (rows: Heap) -> ("y": List) = |v| vec![array(v[0].heap().len(), |k| item(&v[0], k, k))];
    "stir" (k: Int, rows: Heap) -> ("rows": Heap) = stir;
    "pick" (rows: Heap, x: Row) -> ("x": Row) = |v| vec![map(&v[1], |i, x| x + item(&v[0], i, x.0 & 63))];
    "peek" (list: List, x: Row) -> ("x": Row) = |v| vec![map(&v[1], |i, x| x - at(v[0].array(), i + 1))];
    "link" (rows: Heap) -> ("links": Links) = |v| vec![Datum::Heap(v[0].heap().iter().cycle().take(3).cloned().collect())];
    "relink" (list: List, k: Int, links: Links) -> ("links": Links) = relink;
    "chase" (links: Links, x: Row) -> ("x": Row) = |v| vec![map(&v[1], |i, x| x + item(&v[0], i, i / 3))];
    "paint" (x: Row) -> ("picture": Picture) = |v| vec![map(&v[0], |_, x| x & Wrapping(1023))];
    "tint" (k: Int, picture: Picture) -> ("picture": Picture) =
        |v| vec![map(&v[1], |_, x| (x + v[0].int()) & Wrapping(1023))];
    "look" (picture: Picture, x: Row) -> ("x": Row) = |v| vec![map(&v[1], |i, x| x + at(v[0].array(), i + 1))];
    "work" (bundle: Bundle) -> ("bundle": Bundle) = work;
    "dig" (nest: Nest) -> ("nest": Nest) = dig;
    "relax" (grid: Grid) -> ("next": Grid) = relax;
    "fold" (grid: Grid, x: Row) -> ("x": Row) =
        |v| vec![map(&v[1], |i, x| x + (0..COLUMNS).map(|j| at(v[0].array(), i * COLUMNS + j)).sum::<Int>())];
}
