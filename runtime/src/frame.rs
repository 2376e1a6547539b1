use weft_graph::execute::FrameValues;
use weft_graph::ir::FrameMember;
use weft_graph::value::{Number, Plain};

const HEADLESS_RATE: f64 = 60.0;

/// What a `Frame` node yields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    pub index: i32,
    /// Seconds since the first frame.
    pub time: f32,
    /// Seconds until the next frame.
    pub dt: f32,
    /// From 0 to 1, starting at the top left.
    pub mouse: [f32; 2],
    pub pressed: bool,
}

impl Frame {
    /// This frame of a run at 60 frames a second with no mouse.
    pub fn headless(index: i32) -> Self {
        let [time, dt] = [index, 1].map(|frames| (f64::from(frames) / HEADLESS_RATE) as f32);
        Self { index, time, dt, mouse: [0.0; 2], pressed: false }
    }

    pub(crate) fn values(self) -> FrameValues {
        FrameMember::ALL.map(|member| match member {
            FrameMember::Index => self.index.into(),
            FrameMember::Time => self.time.into(),
            FrameMember::Dt => self.dt.into(),
            FrameMember::Mouse => Plain::from_numbers(member.ty(), self.mouse.map(|at| Number::Float(at.into()))),
            FrameMember::Pressed => self.pressed.into(),
        })
    }
}
