//! A file's comments, each tied to the entry that it precedes or follows, so that they survive a save.

/// All are equal, since comments are no part of what a document means.
#[derive(Clone, Debug, Default)]
pub struct Comments(pub(super) Vec<Comment>);

impl PartialEq for Comments {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub(super) struct Comment {
    /// The field names, map keys and list positions that lead to the entry. Empty for the document.
    pub path: Vec<String>,
    pub place: Place,
    /// With its `//` or `/* */`.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Above,
    /// On the entry's last line.
    Beside,
    /// Before the entry's closing bracket.
    Inside,
    /// After the whole document.
    Below,
}

impl Comments {
    /// Finds the comments of a text that is known to be RON.
    pub(super) fn scan(text: &str) -> Self {
        let mut scan = Scan::default();
        let mut rest = text;
        let mut gap = Vec::new();
        let mut same_line = false;
        loop {
            let start = rest.trim_start();
            same_line &= !rest[..rest.len() - start.len()].contains('\n');
            let token;
            (token, rest) = start.split_at(token_length(start));
            if token.starts_with("//") || token.starts_with("/*") {
                gap.push((token, same_line));
                continue;
            }
            // A comment that shares its line with the next entry belongs to that one.
            let leads = same_line && !matches!(token, "," | ")" | "]" | "}");
            scan.token(token, gap.drain(..).map(|(text, beside)| (text, beside && !leads)));
            if token.is_empty() {
                return Self(scan.found);
            }
            same_line = true;
        }
    }

    /// Follows an entry, and all inside it, to a new key.
    pub(super) fn rename(&mut self, path: &[&str], key: &str) {
        for comment in self.0.iter_mut().filter(|comment| comment.is_under(path)) {
            comment.path[path.len() - 1] = key.to_owned();
        }
    }

    /// Follows the nodes that `moves` from one graph to another.
    pub(super) fn move_nodes(&mut self, from: &str, to: &str, moves: impl Fn(&str) -> bool) {
        for comment in self.0.iter_mut().filter(|comment| comment.is_under(&["graphs", from, "nodes"])) {
            if comment.path.get(3).is_some_and(|node| moves(node)) {
                comment.path[1] = to.to_owned();
            }
        }
    }

    pub(super) fn remove(&mut self, path: &[&str]) {
        self.0.retain(|comment| !comment.is_under(path));
    }
}

impl Comment {
    fn is_under(&self, path: &[&str]) -> bool {
        self.path.get(..path.len()).is_some_and(|start| start == path)
    }
}

/// An open bracket.
#[derive(Default)]
struct Level {
    entries: usize,
    /// The key of the latest entry.
    key: Option<String>,
    in_entry: bool,
    /// That entry's first token, which is its key if a colon follows, and where its comments start.
    first: Option<(String, usize)>,
}

#[derive(Default)]
struct Scan {
    levels: Vec<Level>,
    found: Vec<Comment>,
    ended: bool,
}

impl Scan {
    /// Takes a token with the comments before it, each with whether it ends the line of the token before.
    fn token<'a>(&mut self, token: &str, comments: impl Iterator<Item = (&'a str, bool)>) {
        let closes = matches!(token, ")" | "]" | "}");
        let starts = !closes && token != "," && self.levels.last().is_some_and(|level| !level.in_entry);
        let has_entry = self.levels.last().is_some_and(|level| level.key.is_some());
        let (beside, others): (Vec<_>, Vec<_>) =
            comments.partition(|&(_, beside)| beside && has_entry && (starts || closes || token == ","));
        self.keep(&beside, self.levels.len(), Place::Beside);
        if token == ":" {
            self.name_entry();
        } else if starts {
            self.start_entry(token);
        }
        match token {
            _ if self.ended => self.keep(&others, 0, Place::Below),
            _ if closes => self.keep(&others, self.levels.len().saturating_sub(1), Place::Inside),
            _ => self.keep(&others, self.levels.len(), Place::Above),
        }
        match (token, self.levels.last_mut()) {
            ("(" | "[" | "{", _) => self.levels.push(Level::default()),
            (",", Some(level)) => level.in_entry = false,
            _ if closes => {
                self.levels.pop();
                // An attribute before the document ends in `]`.
                self.ended = self.levels.is_empty() && token == ")";
            }
            _ => {}
        }
    }

    fn start_entry(&mut self, token: &str) {
        let Some(level) = self.levels.last_mut() else { return };
        let first = Some((token.to_owned(), self.found.len()));
        *level = Level { entries: level.entries + 1, key: Some(level.entries.to_string()), in_entry: true, first };
    }

    fn name_entry(&mut self) {
        let depth = self.levels.len();
        let Some(level) = self.levels.last_mut() else { return };
        let Some((token, since)) = level.first.take() else { return };
        let key = ron::from_str(&token).unwrap_or_else(|_| token.trim_start_matches("r#").to_owned());
        for step in self.found[since..].iter_mut().filter_map(|comment| comment.path.get_mut(depth - 1)) {
            step.clone_from(&key);
        }
        level.key = Some(key);
    }

    fn keep(&mut self, comments: &[(&str, bool)], depth: usize, place: Place) {
        for (text, _) in comments {
            let path = self.levels[..depth].iter().filter_map(|level| level.key.clone()).collect();
            self.found.push(Comment { path, place, text: text.trim_end().to_owned() });
        }
    }
}

/// The bytes in the comment, literal, word or punctuation mark that `text` starts with.
fn token_length(text: &str) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || "_#.+-".contains(c);
    let length = match text.chars().next() {
        None => Some(0),
        Some('/') if text.starts_with("//") => text.find('\n'),
        Some('/') if text.starts_with("/*") => block_comment_length(text),
        Some(quote @ ('"' | '\'')) => quoted_length(text, quote),
        Some(first) if is_word(first) => text.find(|c| !is_word(c)).and_then(|end| {
            let (word, rest) = text.split_at(end);
            if !matches!(word.trim_end_matches('#'), "r" | "br") || !rest.starts_with('"') {
                return Some(end);
            }
            let close = format!("\"{}", word.trim_start_matches(['b', 'r']));
            rest[1..].find(&close).map(|at| end + 1 + at + close.len())
        }),
        Some(mark) => Some(mark.len_utf8()),
    };
    length.unwrap_or(text.len())
}

fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    let closes = |c: char| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    };
    text[1..].find(closes).map(|at| at + 2)
}

fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}
