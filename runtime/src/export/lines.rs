//! Breaks RON that is one line into an entry a line, for the lists that a reader looks through.

/// The fields whose entries each get a line. So does all that is around them.
const BROKEN: [&str; 11] =
    ["plan", "inputs", "outputs", "slots", "states", "steps", "origins", "shaders", "reflection", "buffers", "sites"];

/// A pair of brackets that is open, with what is in it so far.
#[derive(Default)]
struct Brackets {
    /// The first is what leads up to the opening bracket.
    entries: Vec<String>,
    is_broken: bool,
}

pub(super) fn broken(ron: &str) -> String {
    let (mut open, mut entry) = (Vec::<Brackets>::new(), String::new());
    let mut letters = ron.chars();
    while let Some(letter) = letters.next() {
        match (letter, open.last_mut()) {
            ('"', _) => copy_string(&mut letters, &mut entry),
            (':', _) => entry.push_str(": "),
            (',', Some(inner)) => inner.entries.push(std::mem::take(&mut entry)),
            ('(' | '[', _) => {
                let is_broken = entry.strip_suffix(": ").is_some_and(|field| BROKEN.contains(&field));
                open.push(Brackets { entries: vec![format!("{}{letter}", std::mem::take(&mut entry))], is_broken });
            }
            (')' | ']', _) => entry = open.pop().unwrap_or_default().close(entry, letter),
            _ => entry.push(letter),
        }
    }
    entry + "\n"
}

fn copy_string(letters: &mut std::str::Chars, to: &mut String) {
    to.push('"');
    while let Some(letter) = letters.next() {
        to.push(letter);
        match letter {
            '\\' => to.extend(letters.next()),
            '"' => break,
            _ => {}
        }
    }
}

impl Brackets {
    fn close(mut self, last: String, bracket: char) -> String {
        self.entries.extend(Some(last).filter(|last| !last.is_empty()));
        let Some((opening, entries)) = self.entries.split_first() else { return String::new() };
        if entries.is_empty() || !self.is_broken && !entries.iter().any(|entry| entry.contains('\n')) {
            return format!("{opening}{}{bracket}", entries.join(", "));
        }
        if let ([only], ')') = (entries, bracket) {
            return format!("{opening}{only})");
        }
        let lines: String = entries.iter().map(|entry| format!("\n    {},", entry.replace('\n', "\n    "))).collect();
        format!("{opening}{lines}\n{bracket}")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_some_lists_are_broken_and_strings_stay_whole() {
        let text = super::broken(r#"A(op:B((steps:[(x:[1,2]),"\",(:"],states:[])),y:3)"#);
        let inner = "steps: [\n            (x: [1, 2]),\n            \"\\\",(:\",\n        ],\n        states: [],";
        assert_eq!(text, format!("A(\n    op: B((\n        {inner}\n    )),\n    y: 3,\n)\n"));
    }
}
