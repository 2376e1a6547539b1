use std::fmt::{Display, Write};

/// Indented lines.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    text: String,
    depth: usize,
}

macro_rules! add_line {
    ($code:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $code.line(text)
    }};
}
pub(crate) use add_line as line;

impl Code {
    pub fn line(&mut self, line: impl Display) {
        let indent = 4 * self.depth;
        _ = writeln!(self.text, "{:indent$}{line}", "");
    }

    pub fn open(&mut self, head: impl Display) {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
    }

    /// Ends a block and starts the next, as `else` does.
    pub fn reopen(&mut self, head: impl Display) {
        self.depth -= 1;
        self.open(format_args!("}} {head}"));
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    pub fn close_to(&mut self, depth: usize) {
        (depth..self.depth).for_each(|_| self.close());
    }

    pub fn append(&mut self, other: &Code) {
        other.text.lines().for_each(|line| self.line(line));
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

/// Lines that are already indented among themselves.
impl From<String> for Code {
    fn from(text: String) -> Self {
        Self { text, depth: 0 }
    }
}
