//! Expressions with no more brackets than they need. An operator always has a space on each side.

/// Whether it is a name, a member or a number, which costs nothing to repeat.
pub(crate) fn is_simple(expression: &str) -> bool {
    !expression.contains(['(', '[', ' '])
}

/// How tightly something holds together. WGSL does not let the other operators mix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Other,
    Sum,
    Product,
    Whole,
}

fn binding_of(operator: &str) -> Binding {
    match operator {
        "+" | "-" => Binding::Sum,
        "*" | "/" | "%" => Binding::Product,
        _ => Binding::Other,
    }
}

/// That of the loosest operator outside all brackets.
fn binding(expression: &str) -> Binding {
    let mut depth = 0;
    let words = expression.split(|c: char| {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        depth == 0 && c == ' '
    });
    let prefix = expression.starts_with(['-', '!', '~', '*']).then_some(Binding::Other);
    words.skip(1).step_by(2).map(binding_of).chain(prefix).min().unwrap_or(Binding::Whole)
}

/// The expression, in brackets if it has an operator outside any.
pub(crate) fn operand(expression: &str) -> String {
    if binding(expression) < Binding::Whole { format!("({expression})") } else { expression.to_owned() }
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
    let compares = matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=");
    let (on_left, on_right) = match binding_of(operator) {
        Binding::Sum => (Binding::Sum, Binding::Product),
        Binding::Product => (Binding::Product, Binding::Whole),
        _ if compares => (Binding::Sum, Binding::Sum),
        _ => (Binding::Whole, Binding::Whole),
    };
    let side = |text: &str, least| if binding(text) < least { format!("({text})") } else { text.to_owned() };
    let text = format!("{} {operator} {}", side(left, on_left), side(right, on_right));
    // Without brackets, `f(a < b, c > d)` would read as a template.
    if operator == "<" { format!("({text})") } else { text }
}

/// Components as in `v.yx`, if they are those of one vector with a name.
pub(crate) fn swizzle(components: &[String]) -> Option<String> {
    let (vector, _) = components.first()?.rsplit_once('.').filter(|(vector, _)| is_simple(vector))?;
    let axes = components.iter().map(|one| one.strip_prefix(vector)?.strip_prefix('.').filter(|axis| axis.len() == 1));
    Some(format!("{vector}.{}", axes.collect::<Option<String>>()?))
}

/// The statement, as in `x += 1i;` where it can be.
pub(crate) fn assignment(variable: &str, value: &str) -> String {
    let compound = value.strip_prefix(&operand(variable)).and_then(|rest| rest.strip_prefix(' ')?.split_once(' '));
    match compound.map(|(operator, right)| (operator, without_brackets(right))) {
        Some((operator @ ("+" | "-" | "*" | "&" | "|" | "^"), right)) if infix(variable, operator, right) == value => {
            format!("{variable} {operator}= {right};")
        }
        _ => format!("{variable} = {value};"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_keep_the_order_of_operations() {
        assert_eq!(infix("f(a, b).x", "*", "c[i + 1i]"), "f(a, b).x * c[i + 1i]");
        assert_eq!(infix("a * b + c", "-", "d + e"), "a * b + c - (d + e)");
        assert_eq!(infix("a + b", "*", "c / d"), "(a + b) * (c / d)");
        assert_eq!(infix("a + b", "&", "-1i"), "(a + b) & (-1i)");
        assert_eq!(infix("a + b", "<", "c >> d"), "(a + b < (c >> d))");
    }

    #[test]
    fn only_a_last_operation_on_the_variable_is_compound() {
        assert_eq!(assignment("*x", "(*x) * (a + b)"), "*x *= a + b;");
        assert_eq!(assignment("x", "x - a - b"), "x = x - a - b;");
        assert_eq!(assignment("x", "x * a + b"), "x = x * a + b;");
    }
}
