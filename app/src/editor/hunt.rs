//! Finds the first node of a graph that makes a NaN.

use super::board::Board;
use super::engine::{Detail, Look, Sights};
use super::trail::{Target, Trail};

/// All that the graph's nodes yield, each after what it is made from.
fn suspects<'a>(board: &'a Board, trail: &'a Trail) -> impl Iterator<Item = Target> + 'a {
    let outlets = board.order().into_iter().flat_map(|card| &board.cards[card].outlets);
    outlets
        .filter(|outlet| outlet.ty.as_ref().is_some_and(|ty| ty.element().is_some()))
        .map(|outlet| trail.target(&outlet.path))
}

pub fn watched<'a>(board: &'a Board, trail: &'a Trail) -> impl Iterator<Item = (Target, Look)> + 'a {
    suspects(board, trail).map(|target| (target, Look { detail: Detail::Summary, ..Look::default() }))
}

/// The path, and how many NaNs it holds.
pub fn first_nan(board: &Board, trail: &Trail, sights: &Sights) -> Option<(String, u32)> {
    suspects(board, trail).find_map(|target| {
        let nans = sights.get(&target)?.summary?.nans;
        (nans > 0).then_some((target.path, nans))
    })
}
