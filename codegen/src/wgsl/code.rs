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

/// Whether it is a name, a member or a number, which costs nothing to repeat.
pub(crate) fn is_simple(expression: &str) -> bool {
    !expression.contains(['(', '[', ' '])
}

/// The expression, in brackets if it has an operator outside any.
pub(crate) fn operand(expression: &str) -> String {
    let mut depth = 0;
    let has_operator = expression.bytes().any(|byte| {
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        depth == 0 && byte == b' '
    });
    if has_operator || expression.starts_with(['-', '!', '~', '*']) {
        format!("({expression})")
    } else {
        expression.to_owned()
    }
}

/// Undoes the brackets around a whole expression.
pub(crate) fn without_brackets(expression: &str) -> &str {
    let mut depth = 0;
    let closed = expression.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    if expression.starts_with('(') && closed == Some(expression.len() - 1) {
        &expression[1..expression.len() - 1]
    } else {
        expression
    }
}

pub(crate) fn infix(left: &str, operator: &str, right: &str) -> String {
    let text = format!("{} {operator} {}", operand(left), operand(right));
    // Without brackets, `f(a < b, c > d)` would read as a template.
    if operator == "<" { format!("({text})") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_operators_get_brackets() {
        assert_eq!(infix("f(a, b).x", "*", "c[i + 1i]"), "f(a, b).x * c[i + 1i]");
        assert_eq!(infix("(a) + (b)", "-", "-1i"), "((a) + (b)) - (-1i)");
    }
}
