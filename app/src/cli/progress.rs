//! A progress bar that shows only at a terminal, and only once a run has proved long.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(700);
const REDRAW: Duration = Duration::from_millis(100);

pub struct Progress {
    bar: ProgressBar,
    /// The thread that draws, which ends when the sender is dropped.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start(frames: i32) -> Self {
        let template = match frames {
            1 => "{spinner} running for {elapsed}",
            _ => "frame {pos}/{len} {wide_bar} {eta} left",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(frames.unsigned_abs().into()), ProgressDrawTarget::hidden());
        let bar = bar.with_style(style);
        let painter = std::io::stderr().is_terminal().then(|| {
            let (running, ended) = mpsc::channel();
            let bar = bar.clone();
            let paint = move || {
                let lasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                if lasts(PATIENCE) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    while lasts(REDRAW) {
                        bar.tick();
                    }
                }
            };
            (running, std::thread::spawn(paint))
        });
        Self { bar, painter }
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }

    /// Hides the bar while something else is written.
    pub fn make_way<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.painter.take() {
            drop(running);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}
