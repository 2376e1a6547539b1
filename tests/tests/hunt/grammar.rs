use fastrand::Rng;

/// What `$` and a letter stand for: first where depth has run out, then anywhere.
pub type Rules = &'static [(char, &'static [&'static str], &'static [&'static str])];

pub fn expand(template: &str, rules: Rules, depth: u32, random: &mut Rng) -> String {
    let mut pieces = template.split('$');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| {
        let (_, leaves, inner) = rules.iter().find(|(letter, ..)| piece.starts_with(*letter)).unwrap();
        let options = if depth == 0 || inner.is_empty() || random.u8(..4) == 0 { *leaves } else { *inner };
        let chosen = random.choice(options).unwrap();
        all + &expand(chosen, rules, depth.saturating_sub(1), random) + &piece[1..]
    })
}
