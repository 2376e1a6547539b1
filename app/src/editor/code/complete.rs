//! Offers the words that could finish the one being typed.

use std::ops::Range;

use egui::{Id, Key, Modifiers, Rect, RectAlign, RichText, Ui};
use indexmap::IndexMap;

use super::items::items;
use super::tokens::{Class, is_word_letter, keywords, significant, tokens};

const SHOWN: usize = 8;
const WORDS: &str = "NdArray Texture2D Texture3D Sampler Heap Bindless Option Vec2 Vec3 Vec4 IVec2 IVec3 IVec4 Mat2 Mat3 Mat4 \
                     kernel argpack shape range serial workgroup shared ndrange println assert";

struct Word {
    signature: String,
    doc: String,
    is_method: bool,
}

pub struct Completion {
    /// The bytes that have been typed of it.
    typed: Range<usize>,
    words: Vec<(String, Word)>,
    chosen: usize,
}

/// The built-in functions, the standard library's, and the keywords.
fn vocabulary() -> IndexMap<String, Word> {
    let library =
        weft_assets::library().filter(|asset| asset.name.ends_with(".weft")).flat_map(|asset| items(asset.text));
    let documented =
        library.filter(|item| item.text.starts_with("///") && !item.text.contains("#[kernel]")).map(|item| {
            let doc: Vec<_> = item.text.lines().map_while(|line| line.strip_prefix("///")).map(str::trim).collect();
            let head = item.text.lines().find(|line| line.starts_with(item.keyword)).unwrap_or_default();
            (item.name.to_owned(), head.split(" {").next().unwrap_or_default().to_owned(), doc.join(" "))
        });
    let plain = keywords().chain(WORDS.split(' ')).map(|word| (word.to_owned(), String::new(), String::new()));
    let mut words = IndexMap::new();
    for (name, signature, doc) in weft_graph::lang::vocabulary().into_iter().chain(documented).chain(plain) {
        let is_method = signature.contains("self");
        words.entry(name).or_insert(Word { signature, doc, is_method });
    }
    words
}

impl Completion {
    /// For the word that ends at the cursor.
    pub fn at(text: &str, cursor: usize) -> Option<Self> {
        let start = text[..cursor].trim_end_matches(is_word_letter).len();
        let (typed, after_dot) = (&text[start..cursor], text[..start].ends_with('.') && !text[..start].ends_with(".."));
        let last = tokens(&text[..cursor]).last()?;
        if typed.len() < 2 - usize::from(after_dot)
            || matches!(last.class, Class::Comment | Class::Literal | Class::Keyword)
        {
            return None;
        }
        let mut words = vocabulary();
        words.retain(|name, word| name.starts_with(typed) && word.is_method == after_dot);
        for token in
            significant(text).filter(|token| token.is_word() && token.start != start && token.text.starts_with(typed))
        {
            let own = Word { signature: String::new(), doc: String::new(), is_method: after_dot };
            words.entry(token.text.to_owned()).or_insert(own);
        }
        // A whole word needs no finishing, and Enter after it should start a line.
        if words.is_empty() || words.contains_key(typed) {
            return None;
        }
        words.sort_by(|one, _, other, _| (one.len(), one).cmp(&(other.len(), other)));
        Some(Self { typed: start..cursor, words: words.into_iter().take(SHOWN).collect(), chosen: 0 })
    }

    pub fn typed(&self) -> Range<usize> {
        self.typed.clone()
    }

    /// Takes the keys that choose a word, and returns the word once it is accepted.
    pub fn take_keys(&mut self, ui: &Ui) -> Option<String> {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let step = usize::from(pressed(Key::ArrowDown)) + self.words.len() - usize::from(pressed(Key::ArrowUp));
        self.chosen = (self.chosen + step) % self.words.len();
        pressed(Key::Tab).then(|| self.words[self.chosen].0.clone())
    }

    pub fn show(&self, ui: &Ui, at: Rect) {
        let list = |ui: &mut Ui| {
            ui.set_width(crate::editor::theme::PICKER_WIDTH);
            ui.spacing_mut().item_spacing.y = 0.0;
            for (position, (name, word)) in self.words.iter().enumerate() {
                let text = RichText::new(if word.signature.is_empty() {
                    name
                } else {
                    word.signature.trim_start_matches("fn ")
                });
                ui.add(
                    egui::Button::selectable(position == self.chosen, text.monospace())
                        .truncate()
                        .sense(egui::Sense::empty()),
                );
            }
            ui.add_space(4.0);
            ui.label(RichText::new(format!("{} Tab completes.", self.words[self.chosen].1.doc).trim()).small().weak());
        };
        egui::Popup::new(Id::new("completion"), ui.ctx().clone(), at, ui.layer_id())
            .align(RectAlign::BOTTOM_START)
            .align_alternatives(&[RectAlign::TOP_START])
            .gap(3.0)
            .show(list);
    }
}
