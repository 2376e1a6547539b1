//! Damages text token by token, so that much of it still gets past the parser.

use fastrand::Rng;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "3", "4", "5", "-1", "31", "32", "255", "256", "1024", "65535", "65536", "2147483647", "2147483648",
    "-2147483648", "4294967295", "4294967296", "18446744073709551615", "0.0", "1e39", "1e-46", "0x7f",
];
#[rustfmt::skip]
const ODDITIES: &[&str] = &[
    "", "\"", "'", "\\", "\0", "\r", "\u{feff}", "é", "名", "\u{202e}", "//", "/*", "r#", "#", "&", "&mut ", "mut ", "*",
    "-", "!", "_", "..", "::", "?", "<", ">", "(", ")", "()", "[", "]", "[]", "{", "}", "{}", ",", ";", "None", "self",
    "Self", "return", "break", "continue", "loop {}", "bool", "u8", "i64", "f16", "f64", "Vec3", "Mat4", "Sampler",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Word,
    Space,
    Mark,
}

fn kind(token: &str) -> Kind {
    match token.chars().next() {
        Some('0'..='9') => Kind::Number,
        Some(letter) if letter.is_alphanumeric() || letter == '_' => Kind::Word,
        Some(letter) if !letter.is_whitespace() => Kind::Mark,
        _ => Kind::Space,
    }
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut all = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        all.push(token);
        text = rest;
    }
    all
}

/// Some pieces come from `other`.
pub fn mutate(text: &str, other: &str, random: &mut Rng) -> String {
    let rounds = random.choice([1, 1, 1, 2, 2, 5]).unwrap();
    (0..rounds).fold(text.to_owned(), |text, _| match random.u8(..5) {
        0 => by_lines(&text, other, random),
        _ => by_tokens(&text, other, random),
    })
}

fn by_lines(text: &str, other: &str, random: &mut Rng) -> String {
    let mut lines: Vec<_> = text.split('\n').collect();
    let [at, from] = [0; 2].map(|_| random.usize(..lines.len()));
    match random.u8(..4) {
        0 => _ = lines.remove(at),
        1 => lines.swap(at, from),
        2 => lines.insert(at, lines[from]),
        _ => lines.insert(at, random.choice(other.split('\n').collect::<Vec<_>>()).unwrap_or_default()),
    }
    lines.join("\n")
}

fn by_tokens(text: &str, other: &str, random: &mut Rng) -> String {
    let all = tokens(text);
    let wanted = random.choice([Kind::Number, Kind::Word, Kind::Word, Kind::Mark]).unwrap();
    let alike = |all: &[&str]| (0..all.len()).filter(|at| kind(all[*at]) == wanted).collect::<Vec<_>>();
    let places = alike(&all);
    let Some(position) = random.choice(0..places.len()) else { return other.to_owned() };
    let (at, end) = (places[position], all.len().min(places[position] + random.usize(1..12)));
    let near = places[(position + random.usize(..24)).saturating_sub(12).min(places.len() - 1)];
    let (new, end) = match random.u8(..12) {
        0..6 if wanted == Kind::Number => (random.choice(NUMBERS).unwrap().to_string(), at + 1),
        0..5 => (all[near].to_owned(), at + 1),
        5 | 6 => {
            let theirs = tokens(other);
            (random.choice(alike(&theirs)).map_or("", |from| theirs[from]).to_owned(), at + 1)
        }
        7 | 8 => (random.choice(ODDITIES).unwrap().to_string(), at + random.usize(..2)),
        9 => (all[near..all.len().min(near + random.usize(1..20))].concat(), end),
        10 => (all[at..end].concat().repeat(random.choice([2, 3, 200, 5_000]).unwrap()), end),
        _ => (String::new(), end),
    };
    all[..at].concat() + &new + &all[end..].concat()
}
