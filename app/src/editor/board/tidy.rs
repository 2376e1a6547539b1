//! Automatic layout: columns from the inputs to the outputs, each card level with those that it feeds.

use egui::Pos2;
use weft_graph::document::Point;

use super::{Board, Kind, Wire};
use crate::editor::theme::card;

impl Board {
    /// The cards in an order in which each comes after all that it reads. Those of a cycle come last.
    pub fn order(&self) -> Vec<usize> {
        let (mut unmet, leaving) = (vec![0; self.cards.len()], self.leaving());
        leaving.iter().flatten().for_each(|wire| unmet[wire.to.0] += 1);
        let mut order: Vec<_> = (0..unmet.len()).filter(|&card| unmet[card] == 0).collect();
        let mut done = 0;
        while let Some(&card) = order.get(done) {
            for wire in &leaving[card] {
                unmet[wire.to.0] -= 1;
                order.extend((unmet[wire.to.0] == 0).then_some(wire.to.0));
            }
            done += 1;
        }
        order.extend((0..unmet.len()).filter(|&card| unmet[card] > 0));
        order
    }

    fn leaving(&self) -> Vec<Vec<Wire>> {
        let mut leaving = vec![Vec::new(); self.cards.len()];
        self.wires.iter().filter(|wire| !wire.back).for_each(|wire| leaving[wire.from.0].push(*wire));
        leaving
    }

    /// Each card goes as far right as those that read it allow.
    fn columns(&self, leaving: &[Vec<Wire>], chosen: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let order: Vec<_> = self.order().into_iter().filter(|&card| chosen(card)).collect();
        let mut column = vec![0; self.cards.len()];
        for wire in order.iter().flat_map(|&card| &leaving[card]) {
            column[wire.to.0] = column[wire.to.0].max(column[wire.from.0] + 1);
        }
        let is_outputs = |card: usize| self.cards[card].kind == Kind::Outputs;
        let last = order.iter().map(|&card| column[card]).max().unwrap_or(0).max(1);
        for &card in order.iter().rev() {
            let readers = leaving[card].iter().filter(|wire| chosen(wire.to.0)).map(|wire| column[wire.to.0]);
            let own = if is_outputs(card) { last } else { column[card] };
            column[card] = readers.min().map_or(own, |reader| reader.saturating_sub(1));
        }
        let mut columns = vec![Vec::new(); last + 1];
        order.into_iter().for_each(|card| columns[column[card].min(last)].push(card));
        columns
    }

    /// New positions for the chosen cards, with this top left corner.
    pub fn tidy(&self, chosen: impl Fn(&str) -> bool, corner: Pos2) -> Vec<(String, Point)> {
        let leaving = self.leaving();
        let columns = self.columns(&leaving, |card| chosen(&self.cards[card].name));
        let mut tops: Vec<Option<f32>> = vec![None; self.cards.len()];
        for column in columns.iter().rev() {
            let level = |wire: &Wire| {
                let (from, to) = (&self.cards[wire.from.0], &self.cards[wire.to.0]);
                let inlet = tops[wire.to.0]? + to.inlet_row(wire.to.1).top() - to.at.y;
                Some((inlet, inlet - (from.outlet_row(wire.from.1).top() - from.at.y)))
            };
            let wish = |&card: &usize| {
                let levels: Vec<_> = leaving[card].iter().filter_map(level).collect();
                let mean = |of: fn(&(f32, f32)) -> f32| levels.iter().map(of).sum::<f32>() / levels.len().max(1) as f32;
                (card, if levels.is_empty() { f32::MAX } else { mean(|level| level.0) }, mean(|level| level.1))
            };
            let mut wishes: Vec<_> = column.iter().map(wish).collect();
            wishes.sort_by(|one, other| one.1.total_cmp(&other.1));
            self.stack(&wishes, &mut tops);
        }
        let top = tops.iter().flatten().copied().fold(f32::INFINITY, f32::min);
        let place = |(at, column): (usize, &Vec<usize>)| {
            let x = corner.x + at as f32 * (card::WIDTH + card::GAP.x);
            let point = |card: usize| [x, (corner.y + tops[card].unwrap_or(top) - top).round()];
            column.iter().map(|&card| (self.cards[card].name.clone(), point(card))).collect::<Vec<_>>()
        };
        columns.iter().filter(|column| !column.is_empty()).enumerate().flat_map(place).collect()
    }

    /// Stacks a column without gaps, as near the wished heights as keeps the whole layout low.
    fn stack(&self, wishes: &[(usize, f32, f32)], tops: &mut [Option<f32>]) {
        let mut height = 0.0;
        let mut offsets = Vec::new();
        for &(card, ..) in wishes {
            offsets.push(height);
            height += self.cards[card].rect().height() + card::GAP.y;
        }
        let pull: f32 = wishes.iter().zip(&offsets).map(|(wish, offset)| wish.2 - offset).sum();
        let centred = -height / 2.0;
        let slack = (card::BAND - height).max(0.0) / 2.0;
        let top = (pull / wishes.len().max(1) as f32).clamp(centred - slack, centred + slack);
        wishes.iter().zip(offsets).for_each(|(wish, offset)| tops[wish.0] = Some(top + offset));
    }
}
