//! Coloured code with line numbers.

use std::ops::Range;
use std::sync::Arc;

use egui::cache::{ComputerMut, FrameCache};
use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::text_edit::TextEditOutput;
use egui::{Align, Align2, FontId, Galley, Id, Rect, Stroke, TextBuffer, TextEdit, TextFormat, Ui, pos2};

use super::tokens::{Class, tokens};
use crate::editor::theme::{CODE_TEXT, Palette};

const GUTTER: f32 = 40.0;

/// Bytes to underline, and why.
pub type Mistake = (Range<usize>, String);

#[derive(Default)]
struct Colourer;

impl ComputerMut<(bool, &str), LayoutJob> for Colourer {
    fn compute(&mut self, (dark, text): (bool, &str)) -> LayoutJob {
        coloured(text, FontId::monospace(CODE_TEXT), Palette::for_theme(dark))
    }
}

pub fn coloured(text: &str, font: FontId, palette: &Palette) -> LayoutJob {
    let mut job = LayoutJob::default();
    for token in tokens(text) {
        let colour = match token.class {
            Class::Comment => palette.comment,
            Class::Literal => palette.literal,
            Class::Keyword | Class::Attribute => palette.keyword,
            Class::Type => palette.type_name,
            Class::Function => palette.function,
            Class::Space | Class::Name | Class::Mark => palette.text,
        };
        job.append(token.text, 0.0, TextFormat::simple(font.clone(), colour));
    }
    if text.is_empty() {
        job.append("", 0.0, TextFormat::simple(font, palette.text));
    }
    job
}

fn lay_out(ui: &Ui, text: &dyn TextBuffer, _width: f32) -> Arc<Galley> {
    let key = (ui.visuals().dark_mode, text.as_str());
    let job = ui.memory_mut(|memory| memory.caches.cache::<FrameCache<LayoutJob, Colourer>>().get(key).clone());
    ui.fonts_mut(|fonts| fonts.layout_job(job))
}

pub fn cursor_at(text: &str, byte: usize) -> CCursor {
    CCursor::new(text.char_indices().take_while(|(at, _)| *at < byte).count())
}

pub fn byte_at(text: &str, cursor: CCursor) -> usize {
    text.char_indices().nth(cursor.index.0).map_or(text.len(), |(at, _)| at)
}

pub fn select(context: &egui::Context, id: Id, text: &str, bytes: Range<usize>) {
    let mut state = TextEdit::load_state(context, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(cursor_at(text, bytes.start), cursor_at(text, bytes.end))));
    state.store(context, id);
}

/// The selected bytes.
pub fn selection(context: &egui::Context, id: Id, text: &str) -> Option<Range<usize>> {
    let [first, last] = TextEdit::load_state(context, id)?.cursor.char_range()?.sorted_cursors();
    Some(byte_at(text, first)..byte_at(text, last))
}

/// Where a byte of the text is on the screen.
pub fn place_of(output: &TextEditOutput, byte: usize) -> Rect {
    output.galley.pos_from_cursor(cursor_at(output.galley.text(), byte)).translate(output.galley_pos.to_vec2())
}

/// Shows text that can be edited if the buffer can, and scrolls to the byte `reveal`.
pub fn show(
    ui: &mut Ui,
    id: Id,
    text: &mut dyn TextBuffer,
    mistakes: &[Mistake],
    reveal: Option<usize>,
) -> TextEditOutput {
    let size = ui.available_size();
    let area = egui::ScrollArea::both().id_salt(id).auto_shrink(false).animated(false);
    let content = |ui: &mut Ui| {
        ui.add_space(GUTTER);
        let mut layouter = lay_out;
        let edit = TextEdit::multiline(text).id(id).code_editor().frame(egui::Frame::NONE).layouter(&mut layouter);
        let rows = (size.y / ui.text_style_height(&egui::TextStyle::Monospace)) as usize;
        let output = edit.desired_width(size.x - GUTTER - 16.0).desired_rows(rows.saturating_sub(1)).show(ui);
        number_lines(ui, &output);
        mistakes.iter().for_each(|mistake| underline(ui, &output, mistake));
        if let Some(byte) = reveal {
            let line = place_of(&output, byte);
            let top = pos2(ui.min_rect().left(), line.top() - 3.0 * line.height());
            ui.scroll_to_rect(Rect::from_min_size(top, line.size()), Some(Align::TOP));
        }
        output
    };
    area.show(ui, |ui| ui.horizontal_top(content).inner).inner
}

fn number_lines(ui: &Ui, output: &TextEditOutput) {
    for (row, number) in output.galley.rows.iter().zip(1..) {
        let at = pos2(output.galley_pos.x - 12.0, output.galley_pos.y + row.rect().top());
        if ui.clip_rect().y_range().expand(row.rect().height()).contains(at.y) {
            ui.painter().text(at, Align2::RIGHT_TOP, number, FontId::monospace(CODE_TEXT), Palette::of(ui).comment);
        }
    }
}

/// Underlines the first line of a mistake, and writes the message after that line.
fn underline(ui: &Ui, output: &TextEditOutput, (bytes, message): &Mistake) {
    let text = output.galley.text();
    let Some(rest) = text.get(bytes.start..) else { return };
    let line_end = bytes.start + rest.find('\n').unwrap_or(rest.len());
    let (start, end) = (place_of(output, bytes.start), place_of(output, bytes.end.min(line_end)));
    let (colour, right) = (Palette::of(ui).error, end.right().max(start.left() + 8.0));
    let wave = (0..=((right - start.left()) / 2.0) as usize)
        .map(|at| pos2(start.left() + 2.0 * at as f32, start.bottom() + (at % 2 * 2) as f32 - 1.0));
    ui.painter().line(wave.collect(), Stroke::new(1.0, colour));
    let after = place_of(output, line_end).right_center() + egui::vec2(20.0, 0.0);
    ui.painter().text(after, Align2::LEFT_CENTER, message, FontId::proportional(CODE_TEXT), colour);
}
