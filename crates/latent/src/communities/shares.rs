//! Each node's shares of the few communities that it belongs to.

use rankwise_core::{Csr, CsrView, Result};

/// A community and a share of it.
pub type Share = (u32, f64);

/// A list of shares for each node. Unlike in a [`Csr`], a community lies beside its share, since nodes are visited
/// at random.
#[derive(Clone, Debug, PartialEq)]
pub struct Shares {
    offsets: Vec<usize>,
    entries: Vec<Share>,
}

impl Shares {
    pub fn new() -> Self {
        Self { offsets: vec![0], entries: Vec::new() }
    }

    /// Adds a node with shares in proportion to the positive amounts.
    pub fn push(&mut self, amounts: impl IntoIterator<Item = Share>) {
        let start = self.entries.len();
        self.entries.extend(amounts.into_iter().filter(|amount| amount.1 > 0.0));
        let total: f64 = self.entries[start..].iter().map(|amount| amount.1).sum();
        self.entries[start..].iter_mut().for_each(|amount| amount.1 /= total);
        self.offsets.push(self.entries.len());
    }

    pub fn append(&mut self, other: &Self) {
        self.offsets.extend(other.offsets[1..].iter().map(|end| end + self.entries.len()));
        self.entries.extend_from_slice(&other.entries);
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[Share] {
        &self.entries[self.offsets[node]..self.offsets[node + 1]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Share]> {
        (0..self.offsets.len() - 1).map(|node| self.of(node))
    }

    /// Each node's leading community, or 0 if it has none.
    pub fn labels(&self) -> Vec<u32> {
        self.iter().map(|row| leading(row.iter().copied()).map_or(0, |best| best.0)).collect()
    }

    pub fn to_matrix(&self, k: usize) -> Result<Csr> {
        Csr::from_rows(k, self.iter().map(|row| row.iter().copied()))
    }

    pub fn from_matrix(matrix: CsrView<'_>) -> Self {
        matrix.rows().map(|(at, shares)| at.iter().copied().zip(shares.iter().copied())).collect()
    }
}

impl<Amounts: IntoIterator<Item = Share>> FromIterator<Amounts> for Shares {
    fn from_iter<Nodes: IntoIterator<Item = Amounts>>(nodes: Nodes) -> Self {
        let mut shares = Self::new();
        nodes.into_iter().for_each(|amounts| shares.push(amounts));
        shares
    }
}

/// The first of the largest.
pub fn leading<T>(amounts: impl Iterator<Item = (T, f64)>) -> Option<(T, f64)> {
    amounts.reduce(|best, next| if next.1 > best.1 { next } else { best })
}
