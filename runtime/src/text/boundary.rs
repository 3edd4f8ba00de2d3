//! Cutting text at a byte count. `str` has these methods only from Rust 1.91.

pub(crate) trait CharBoundary {
    /// The nearest boundary at or before `index`, which may lie past the end.
    fn boundary_before(&self, index: usize) -> usize;

    /// The nearest boundary at or after `index`, or the end.
    fn boundary_after(&self, index: usize) -> usize;
}

impl CharBoundary for str {
    fn boundary_before(&self, index: usize) -> usize {
        (0..=index.min(self.len())).rfind(|&at| self.is_char_boundary(at)).unwrap_or_default()
    }

    fn boundary_after(&self, index: usize) -> usize {
        (index..self.len()).find(|&at| self.is_char_boundary(at)).unwrap_or(self.len())
    }
}
