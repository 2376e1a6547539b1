//! Line plots, histograms and fields of arrows.

use egui::{Align2, FontId, Pos2, Rect, Stroke, Ui, Vec2, pos2, remap, vec2};

use super::short;
use crate::editor::engine::{Body, Sight};
use crate::editor::theme::{self, Palette};

const MOST_TICKS: u8 = 7;

/// Round numbers in a range, each with how far along it is.
fn ticks(range: [f32; 2]) -> impl Iterator<Item = (f32, String)> {
    let [low, high] = range.map(f64::from);
    let least = (high - low) / f64::from(MOST_TICKS);
    let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10_f64.powf(least.log10().floor()));
    let step = steps.into_iter().find(|step| *step >= least).unwrap_or(least);
    let numbers = (0..=MOST_TICKS).map(move |tick| ((low / step).ceil() + f64::from(tick)) * step);
    numbers
        .filter(move |number| *number <= high)
        .map(move |number| (((number - low) / (high - low)) as f32, short(number as f32)))
}

fn range(sight: &Sight) -> [f32; 2] {
    match sight.summary.and_then(|summary| summary.range) {
        Some([least, greatest]) if least < greatest => [least, greatest],
        Some([only, _]) => [only - 1.0, only + 1.0],
        None => [0.0, 1.0],
    }
}

/// A chart with its axes.
pub fn show(ui: &Ui, sight: &Sight) {
    let room = ui.max_rect();
    let (across, up) = match &sight.body {
        Body::Curves(_) => ([0.0, sight.shape.iter().product::<u32>().saturating_sub(1) as f32], range(sight)),
        Body::Bars(bars) => (range(sight), [0.0, bars.iter().copied().max().unwrap_or(1) as f32]),
        _ => return paint(ui, room.shrink(8.0), sight),
    };
    let rect = Rect::from_min_max(room.min + vec2(56.0, 14.0), room.max - vec2(26.0, 24.0));
    let (painter, palette, font) = (ui.painter(), Palette::of(ui), FontId::proportional(theme::SMALL_TEXT));
    for (fraction, label) in ticks(across) {
        let x = rect.left() + fraction * rect.width();
        painter.vline(x, rect.y_range(), (1.0, palette.grid));
        painter.text(pos2(x, rect.bottom() + 5.0), Align2::CENTER_TOP, label, font.clone(), palette.weak);
    }
    for (fraction, label) in ticks(up) {
        let y = rect.bottom() - fraction * rect.height();
        painter.hline(rect.x_range(), y, (1.0, palette.grid));
        painter.text(pos2(rect.left() - 6.0, y), Align2::RIGHT_CENTER, label, font.clone(), palette.weak);
    }
    paint(ui, rect, sight);
}

pub fn paint(ui: &Ui, rect: Rect, sight: &Sight) {
    let series = Palette::of(ui).series;
    match &sight.body {
        Body::Curves(curves) => {
            curves
                .iter()
                .zip(series)
                .for_each(|(curve, colour)| paint_curve(ui, rect, curve, range(sight), Stroke::new(1.3, colour)));
        }
        Body::Bars(bars) => {
            let (tallest, width) =
                (bars.iter().copied().max().unwrap_or(1).max(1) as f32, rect.width() / bars.len() as f32);
            for (at, &count) in bars.iter().enumerate().filter(|(_, count)| **count > 0) {
                let (left, height) =
                    (rect.left() + at as f32 * width, (count as f32 / tallest * rect.height()).max(1.0));
                let bar = Rect::from_min_size(pos2(left, rect.bottom() - height), vec2(width * 0.85, height));
                ui.painter().rect_filled(bar, 0.0, series[0]);
            }
        }
        Body::Arrows(rows) => paint_arrows(ui, rect, rows, Stroke::new(1.0, series[0])),
        _ => {}
    }
}

/// Each column is drawn from its least to its greatest number, so that no spike is lost. A gap is no number.
fn paint_curve(ui: &Ui, rect: Rect, columns: &[[f32; 2]], [least, greatest]: [f32; 2], stroke: Stroke) {
    let last = (columns.len() - 1).max(1) as f32;
    let point = |at: usize, number: f32| {
        pos2(remap(at as f32, 0.0..=last, rect.x_range()), remap(number, least..=greatest, rect.bottom()..=rect.top()))
    };
    let mut before: Option<Pos2> = None;
    for (at, &[low, high]) in columns.iter().enumerate() {
        let span = (low.is_finite() && high.is_finite()).then(|| [point(at, low), point(at, high)]);
        if let Some(span) = span {
            before.into_iter().for_each(|before| _ = ui.painter().line_segment([before, span[0]], stroke));
            ui.painter().line_segment(span, stroke);
            (columns.len() <= 64).then(|| ui.painter().circle_filled(span[0], 2.0, stroke.color));
        }
        before = span.map(|span| span[1]);
    }
}

fn paint_arrows(ui: &Ui, room: Rect, rows: &[Vec<[f32; 2]>], stroke: Stroke) {
    let counts = vec2(rows.first().map_or(1, Vec::len) as f32, rows.len() as f32);
    let cell = (room.size() / counts).min_elem();
    let lengths = rows.iter().flatten().map(|vector| Vec2::from(vector).length());
    let longest = lengths.filter(|length| length.is_finite()).fold(f32::MIN_POSITIVE, f32::max);
    for (row, vectors) in rows.iter().enumerate() {
        for (column, &[down, right]) in vectors.iter().enumerate() {
            let centre = room.center() + (vec2(column as f32 + 0.5, row as f32 + 0.5) - counts / 2.0) * cell;
            let arrow = vec2(right, down) / longest * 1.4 * cell;
            arrow.is_finite().then(|| ui.painter().arrow(centre - arrow / 2.0, arrow, stroke));
        }
    }
}
