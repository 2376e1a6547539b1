//! Random functions that are both kernel code and Rust, and must yield what `rustc` makes them yield.
//! Their expressions have effects, so they test the order of evaluation, scopes and control flow, on
//! which all devices would agree even if the front end had them wrong.

use fastrand::Rng;
use weft_tests::Mode;

use crate::grammar::{Rules, expand};
use crate::rustc::Table;

/// For each run of `rustc`.
const FUNCTIONS: usize = 24;

const ITEMS: &str = "
#[derive(Clone, Copy, PartialEq)] struct Point { x: i32, y: u8 }
impl Point {
    fn step(&mut self) -> i32 { self.x += 3; self.y ^= 5; self.x }
    fn plus(mut self, n: i32) -> Self { self.x += n; self }
}
fn bump(n: &mut i32) -> i32 { *n = *n * 3 + 1; *n - 2 }
fn mix(a: i32, b: i32) -> i32 { a * 31 + b }
fn swap(a: &mut i32, b: &mut i32) { let kept = *a; *a = *b; *b = kept; }
";
const START: &str = "let (mut a, mut b, mut c) = (n, 7 - n, n as u8); let mut t = (n * n, n > 1);
let mut r = [1, n, -5]; let mut p = Point { x: 2, y: 200 }; let mut o = if n > 0 { Some(n) } else { None };";
const END: &str = "mix(mix(mix(mix(a, b), mix(c as i32, t.0)), mix(mix(t.1 as i32, r[0]), mix(r[1], r[2]))),
mix(mix(p.x, p.y as i32), o.unwrap_or(-9)))";

#[rustfmt::skip]
const RULES: Rules = &[
    ('I', &["a", "b", "t.0", "r[1]", "p.x", "3i32", "(-8i32)", "bump(&mut a)", "bump(&mut r[1])", "p.step()"], &[
        "($I + $I)", "($I - $I * $I)", "($I ^ $I >> $U)", "($I / (($I & 7) + 1))", "($I % 5)", "(-$I)", "($U as i32)",
        "($B as i32)", "mix($I, $I)", "$I.max($I)", "$T.0", "$R[$X]", "$P.x", "$O.unwrap_or($I)", "({ $S $I })",
        "({ $S $S $I })", "({ $L = $I; $I })", "(if $B { $I } else { $I })", "(if let Some(mut a) = $O { $I } else { $I })",
        "(match $I { 0 | 2 => $I, k if k > b => mix(k, $I), mut b @ -9..=-1 => $I, _ => $I })",
        "(match $T { (0, _) => $I, (mut a, true) if a & 1 == 1 => $I, (k, _) => k + $I })",
        "(match ($O, $B) { (Some(k), false) | (Some(k @ 1..), true) => k - $I, (None, true) => $I, _ => $I })",
        "('v: { $S if $B { break 'v $I; } $I })", "({ let mut k = 0; 'w: loop { k += 1; if k > 2 || $B { break 'w $I; } } })",
    ]),
    ('B', &["t.1", "true", "false", "(a < b)", "(c > 9)"], &[
        "($B && $B)", "($B || $B)", "($B || $B && $B)", "($B & $B)", "($B ^ $B)", "(!$B)", "($I < $I)", "($I == $I)",
        "($U >= $U)", "$T.1", "$O.is_some()", "({ $S $B })", "({ $P } != { $P })", "({ $R } == { $R })",
        "matches!($I, 1..=4 | -8)",
    ]),
    ('U', &["c", "p.y", "250u8", "3u8"], &["($U + $U)", "($U * $U)", "($U << $I)", "($I as u8)", "(!$U)", "({ $S $U })"]),
    ('X', &["0", "2"], &["($U % 3) as usize"]),
    ('T', &["t"], &["($I, $B)", "(if $B { $T } else { $T })", "({ $S $T })"]),
    ('R', &["r"], &["[$I, $I, $I]", "[$I; 3]", "({ $S $R })"]),
    ('P', &["p"], &["(Point { x: $I, y: $U })", "(Point { y: $U, x: $I })", "(Point { x: $I, ..$P })", "$P.plus($I)"]),
    ('O', &["o", "None::<i32>"], &["Some($I)", "$B.then_some($I)", "o.take()", "$I.checked_mul($I)"]),
    ('L', &["a", "b", "t.0", "r[0]", "p.x"], &["a", "r[$X]"]),
    ('S', &["a += 1;", "b ^= a;", "c += 77;", "t.1 = !t.1;", "swap(&mut a, &mut p.x);", "r.swap(0, 2);"], &[
        "$L = $I;", "$L += $I;", "$L *= $I;", "$L -= $I;", "c >>= $I;", "t = $T;", "r = $R;", "p = $P;", "o = $O;",
        "t.1 |= $B;", "(a, b) = ($I, $I);", "(b, a) = (a, $I);", "[r[2], _, a] = $R;", "let mut a = $I;", "let mut r = $R;",
        "let (mut b, _) = $T;", "let [mut a, .., mut b] = $R;", "let Point { x: mut a, y: mut c } = $P;", "let _ = $I;",
        "let Some(mut b) = $O else { return $E; };", "let k = $I; $S b += k;", "{ let k = &mut r[$X]; *k += 2; *k *= *k; }",
        "if $B { $S } else if $B { $S $S } else { $S }", "if $B { return $E; }", "{ $S $S }",
        "for k in 0..$I & 3 { a += k; $S if $B { continue; } $S }", "for k in ($I % 3..=2).rev() { $S b -= k; if $B { break; } }",
        "for k in $R { $S a ^= k; }", "for k in (250..=$U).step_by(2) { b += k as i32; $S }",
        "{ let mut k = 0; while k < 3 && $B { k += 1; $S } }", "while let Some(k) = o { o = None; a += k; }",
        "'l: for j in 0..3 { for k in 0..j { $S if $B { continue 'l; } if $B { break 'l; } a += k; } $S }",
    ]),
    ('E', &["mix(a, b)"], &["mix($I, mix(a, b))"]),
];

pub fn generate(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut function = |k| {
        format!("fn f{k}(n: i32) -> i32 {{ {START}\n{}\n{END} }}\n", expand("$S\n$S\na += $I;", RULES, 3, &mut random))
    };
    let functions: String = (0..FUNCTIONS).map(&mut function).collect();
    let calls: Vec<_> = (0..FUNCTIONS).map(|k| format!("f{k}(n - 2)")).collect();
    format!("{ITEMS}{functions}fn all(n: i32) -> [i32; {FUNCTIONS}] {{ [{}] }}\n", calls.join(", "))
}

pub fn test(seed: u64, modes: &[Mode]) -> Result<bool, String> {
    let table = Table { source: &generate(seed), rows: 6, columns: FUNCTIONS };
    let wanted = table.by_rustc()?;
    for mode in modes.iter().filter(|mode| mode.processor.device().is_none()) {
        if let Some(at) = table.by_weft(mode)?.iter().zip(&wanted).position(|(found, wanted)| found != wanted) {
            return Err(format!("with {mode}: f{} differs from Rust in `all({})`", at % FUNCTIONS, at / FUNCTIONS));
        }
    }
    Ok(true)
}
