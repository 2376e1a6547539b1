//! A picture that can be zoomed, probed, turned and stirred.

use egui::{
    Align2, FontId, Mesh, Painter, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2, WidgetType, pos2, vec2,
};

use super::short;
use crate::editor::engine::{Look, Mode, Picture, Pointer, Sight};
use crate::editor::field::name_widget;
use crate::editor::theme::{self, Palette};

const LEGEND_HEIGHT: f32 = 20.0;

pub fn fitted(picture: &Picture, room: Rect) -> Rect {
    let size = Vec2::from(picture.size().map(|side| side as f32));
    Rect::from_center_size(room.center(), size * (room.size() / size).min_elem())
}

pub fn paint(painter: &Painter, picture: &Picture, rect: Rect) {
    if let Some(id) = picture.id() {
        painter.image(id, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), theme::UNTINTED);
    }
}

/// How far the picture is magnified and moved from where it fits.
#[derive(Default)]
pub struct Lens {
    /// The logarithm of the magnification.
    zoom: f32,
    shift: Vec2,
}

impl Lens {
    pub fn show(&mut self, ui: &mut Ui, sight: &Sight, picture: &Picture, look: &mut Look, pointer: &mut Pointer) {
        let mut room = ui.max_rect();
        if let (Mode::Heat, Some(range)) = (sight.mode, sight.summary.and_then(|summary| summary.range)) {
            room.max.y -= LEGEND_HEIGHT;
            paint_legend(ui, ui.max_rect().with_min_y(room.bottom()), range);
        }
        let response = ui.interact(room, ui.id().with("picture"), Sense::CLICK | Sense::DRAG);
        name_widget(&response, WidgetType::Image, || "Picture".to_owned());
        self.steer(&response);
        let rect = fitted(picture, room).scale_from_center(self.zoom.exp()).translate(self.shift);
        paint(&ui.painter().with_clip_rect(room), picture, rect);
        if sight.mode == Mode::Points && response.dragged_by(PointerButton::Primary) {
            let turned = Vec2::from(look.orbit) + response.drag_delta() / 120.0;
            look.orbit = [turned.x, turned.y.clamp(-1.57, 1.57)];
        }
        let Some(at) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let at = (at - rect.min) / rect.size();
        let pressed = response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down());
        *pointer = Pointer { at: at.clamp(Vec2::ZERO, Vec2::splat(1.0)).into(), pressed };
        if sight.mode != Mode::Points && at.min_elem() >= 0.0 {
            let (_, [rows, columns]) = look.plane(&sight.shape);
            look.probe = Some([(at.y * rows as f32) as u32, (at.x * columns as f32) as u32]);
        }
    }

    fn steer(&mut self, response: &Response) {
        if response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary) {
            self.shift += response.drag_delta();
        }
        let Some(at) = response.hover_pos() else { return };
        let change = response.ctx.input(|input| input.smooth_scroll_delta.y / 200.0 + input.zoom_delta().ln());
        let zoom = (self.zoom + change).clamp(0.0, 7.0);
        let anchor = at - response.rect.center();
        self.shift = if zoom == 0.0 { Vec2::ZERO } else { anchor + (self.shift - anchor) * (zoom - self.zoom).exp() };
        self.zoom = zoom;
    }
}

fn paint_legend(ui: &Ui, room: Rect, [least, greatest]: [f32; 2]) {
    let bar = Rect::from_center_size(room.center(), vec2(room.width() * 0.6, 8.0));
    let mut mesh = Mesh::default();
    for (stop, colour) in (0..).zip(theme::HEAT) {
        let x = bar.left() + bar.width() * stop as f32 / (theme::HEAT.len() - 1) as f32;
        mesh.colored_vertex(pos2(x, bar.top()), colour);
        mesh.colored_vertex(pos2(x, bar.bottom()), colour);
        if stop > 0 {
            mesh.add_triangle(2 * stop - 2, 2 * stop - 1, 2 * stop);
            mesh.add_triangle(2 * stop - 1, 2 * stop, 2 * stop + 1);
        }
    }
    let (painter, font, colour) = (ui.painter(), FontId::proportional(theme::SMALL_TEXT + 1.0), Palette::of(ui).weak);
    painter.add(mesh);
    painter.text(bar.left_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, short(least), font.clone(), colour);
    painter.text(bar.right_center() + vec2(6.0, 0.0), Align2::LEFT_CENTER, short(greatest), font, colour);
}
