use std::collections::VecDeque;
use std::sync::Arc;

use super::{Edit, Refusal};
use crate::document::{Document, Positions};

/// The most steps that can be undone.
const STEPS: usize = 1_000;

/// A document with the versions before and after it.
#[derive(Debug)]
pub struct History {
    current: Arc<Document>,
    past: VecDeque<Arc<Document>>,
    future: Vec<Arc<Document>>,
    gesture: Option<u64>,
}

impl History {
    pub fn new(document: Document) -> Self {
        Self { current: Arc::new(document), past: VecDeque::new(), future: Vec::new(), gesture: None }
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.current
    }

    /// Makes all of the edits as one step, or none. Steps in a row with the same `gesture` become one.
    pub fn apply(&mut self, edits: impl IntoIterator<Item = Edit>, gesture: Option<u64>) -> Result<(), Refusal> {
        let mut changed = Document::clone(&self.current);
        edits.into_iter().try_for_each(|edit| edit.apply(&mut changed))?;
        // Maps compare without their order, which only a rename or a removal changes, and those show anyway.
        if changed != *self.current {
            changed.positions = Positions::default();
            self.step(changed, gesture);
        }
        Ok(())
    }

    /// Takes another version of the whole document, such as one found on disk, as a step.
    pub fn replace(&mut self, document: Document) {
        self.step(document, None);
    }

    fn step(&mut self, document: Document, gesture: Option<u64>) {
        let before = std::mem::replace(&mut self.current, Arc::new(document));
        if gesture.is_none() || gesture != self.gesture {
            if self.past.len() == STEPS {
                self.past.pop_front();
            }
            self.past.push_back(before);
        }
        self.gesture = gesture;
        self.future.clear();
    }

    /// The next edit starts a new step, whatever its gesture.
    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        if let Some(before) = self.past.pop_back() {
            self.future.push(std::mem::replace(&mut self.current, before));
        }
    }

    pub fn redo(&mut self) {
        self.end_gesture();
        if let Some(after) = self.future.pop() {
            self.past.push_back(std::mem::replace(&mut self.current, after));
        }
    }
}
