//! Reads what a case file says that it expects.

const TOLERANCE: f64 = 1e-5;

pub struct Script {
    /// The file without its directives, so that no message can quote what is expected of it.
    pub text: String,
    pub marks: Vec<Mark>,
    pub cases: Vec<Case>,
}

/// An error that checking must report.
pub struct Mark {
    pub line: Option<u32>,
    pub pattern: String,
}

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub line: u32,
    pub actions: Vec<Action>,
    pub tolerance: f64,
    pub needs: Vec<String>,
    pub unchecked: bool,
    pub unordered: bool,
    /// What the optimised IR must hold, or with `false` must not.
    pub ir: Vec<(bool, String)>,
}

pub enum Action {
    Set(Assignment),
    Push(Assignment),
    Run(u32),
    Expect(Assignment),
    Print(Vec<String>),
    Error(String),
}

/// `path: ty = value`
pub struct Assignment {
    pub path: String,
    pub ty: Option<String>,
    pub value: String,
}

impl Script {
    pub fn read(text: &str) -> Result<Script, String> {
        let mut script = Script { text: String::new(), marks: Vec::new(), cases: Vec::new() };
        for (number, line) in (1..).zip(text.split('\n')) {
            let code = script.line(line, number).map_err(|why| format!("line {number}: {why}"))?;
            script.text.extend([if number > 1 { "\n" } else { "" }, code]);
        }
        let idle = |action: &Action| matches!(action, Action::Set(_) | Action::Push(_) | Action::Run(_));
        match script.cases.iter().find(|case| case.actions.last().is_none_or(idle)) {
            Some(case) => Err(format!("line {}: the case does not end with anything that it expects", case.line)),
            None => Ok(script),
        }
    }

    /// Returns what is left of the line.
    fn line<'a>(&mut self, line: &'a str, number: u32) -> Result<&'a str, String> {
        if let Some(directive) = line.trim().strip_prefix("//>") {
            let (word, rest) = directive.trim().split_once(' ').unwrap_or((directive.trim(), ""));
            return self.directive(word, rest, number).map(|()| "");
        }
        let mut pieces = line.split("//~");
        let code = pieces.next().unwrap_or_default();
        for mark in pieces {
            let rest = mark.trim_start_matches('^');
            let pattern = rest.trim().strip_prefix("error ").ok_or("expected `//~ error MESSAGE`")?;
            self.marks
                .push(Mark { line: Some(number - (mark.len() - rest.len()) as u32), pattern: pattern.to_owned() });
        }
        Ok(code)
    }

    fn directive(&mut self, word: &str, rest: &str, line: u32) -> Result<(), String> {
        match (word, self.cases.last_mut()) {
            ("case", _) => {
                let name = rest.split(' ').next().unwrap_or_default().to_owned();
                self.cases.push(Case { name, line, tolerance: TOLERANCE, ..Case::default() });
            }
            ("error", None) => self.marks.push(Mark { line: None, pattern: rest.to_owned() }),
            (_, None) => return Err(format!("`{word}` comes before any case")),
            (_, Some(case)) => case.directive(word, rest)?,
        }
        Ok(())
    }
}

impl Case {
    fn directive(&mut self, word: &str, rest: &str) -> Result<(), String> {
        let no_number = || format!("`{rest}` is not a number");
        match (word, self.actions.last_mut()) {
            ("set", _) => self.actions.push(Action::Set(Assignment::read(rest)?)),
            ("push", _) => self.actions.push(Action::Push(Assignment::read(rest)?)),
            ("expect", _) => self.actions.push(Action::Expect(Assignment::read(rest)?)),
            ("run", _) if rest.is_empty() => self.actions.push(Action::Run(1)),
            ("run", _) => self.actions.push(Action::Run(rest.parse().map_err(|_| no_number())?)),
            ("print", Some(Action::Print(lines))) => lines.push(rest.to_owned()),
            ("print", _) => self.actions.push(Action::Print(vec![rest.to_owned()])),
            ("error", _) if !rest.is_empty() => self.actions.push(Action::Error(rest.to_owned())),
            ("tolerance", _) => self.tolerance = rest.parse().map_err(|_| no_number())?,
            ("needs", _) => self.needs.push(rest.to_owned()),
            ("ir" | "no-ir", _) => self.ir.push((word == "ir", rest.to_owned())),
            ("unchecked", _) => self.unchecked = true,
            ("unordered", _) => self.unordered = true,
            _ => return Err(format!("`{word} {rest}` is not a directive")),
        }
        Ok(())
    }
}

impl Assignment {
    fn read(text: &str) -> Result<Assignment, String> {
        let (target, value) = text.split_once('=').ok_or("expected `PATH = VALUE`")?;
        let (path, ty) = target.split_once(':').map_or((target, None), |(path, ty)| (path, Some(ty.trim().to_owned())));
        Ok(Assignment { path: path.trim().to_owned(), ty, value: value.trim().to_owned() })
    }
}
