//! Bounds, and the evidence for them. Rows and columns count from 0.

use rankwise_linalg::Mat;

/// What is known of a matrix's nonnegative rank.
#[derive(Clone, Debug)]
pub struct RankBounds {
    /// The ordinary rank, to the tolerance.
    pub rank: usize,
    /// The lower bounds that were found, at most one of each kind.
    pub witnesses: Vec<RankWitness>,
    /// The smallest factorisation that was found.
    pub factors: ExactFactors,
}

impl RankBounds {
    /// The nonnegative rank is at least this.
    pub fn lower(&self) -> usize {
        self.witnesses.iter().map(RankWitness::bound).max().unwrap_or(0)
    }

    /// The nonnegative rank is at most this.
    pub fn upper(&self) -> usize {
        self.factors.size()
    }

    /// Takes smaller factors, unless the zeros show that only the tolerance let them pass.
    pub(super) fn offer(&mut self, factors: Option<ExactFactors>) {
        if let Some(factors) = factors.filter(|f| (self.lower()..self.upper()).contains(&f.size()))
        {
            self.factors = factors;
        }
    }
}

/// Nonnegative factors whose product was checked against the matrix.
#[derive(Clone, Debug)]
pub struct ExactFactors {
    /// The left factor, n × r.
    pub w: Mat<f64>,
    /// The right factor, r × d.
    pub h: Mat<f64>,
    /// `‖X − WH‖ / ‖X‖`, with rows and columns scaled to even sums.
    pub error: f64,
}

impl ExactFactors {
    /// The inner dimension, r.
    pub fn size(&self) -> usize {
        self.h.nrows()
    }
}

/// Whether a matrix's nonnegative rank equals its rank.
#[derive(Clone, Debug)]
pub enum Simplicial {
    /// It does, and these factors have that size.
    Yes(ExactFactors),
    /// It is larger, by this bound.
    No(RankWitness),
    /// Neither was shown within the effort.
    Unknown,
}

/// The reason for a lower bound on the nonnegative rank.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RankWitness {
    /// A nonsingular submatrix, as large as the rank.
    Submatrix {
        /// Its rows.
        rows: Vec<usize>,
        /// Its columns.
        columns: Vec<usize>,
    },
    /// Positive entries of which any two, (i, j) and (k, l), have a zero at (i, l) or (k, j). No
    /// rank-one term can serve two of them.
    FoolingSet(Vec<(usize, usize)>),
    /// Rows of which each is positive somewhere that any other is zero. No row's set of terms can hold
    /// another's, and by Sperner's theorem r terms have at most C(r, ⌊r/2⌋) such sets.
    RowAntichain(Vec<usize>),
    /// The same, of columns.
    ColumnAntichain(Vec<usize>),
    /// An exhaustive search showed that this many positive submatrices cannot cover the positive
    /// entries, as the terms must. It runs when there are at most 64 distinct patterns of zeros among
    /// the rows, and as many among the columns.
    NoCover {
        /// The number that is too few.
        rectangles: usize,
    },
    /// The rank is 3, and no triangle holds the inner polygon and lies in the outer. Both are in the
    /// plane of the rows scaled to sum to 1, with their corners anticlockwise.
    NoTriangle {
        /// The convex hull of the rows.
        inner: Vec<[f64; 2]>,
        /// The points of the plane that have no negative entry.
        outer: Vec<[f64; 2]>,
    },
}

impl RankWitness {
    /// The nonnegative rank is at least this.
    pub fn bound(&self) -> usize {
        match self {
            Self::Submatrix { rows, .. } => rows.len(),
            Self::FoolingSet(entries) => entries.len(),
            Self::RowAntichain(lines) | Self::ColumnAntichain(lines) => {
                let (mut terms, mut sets) = (1, 1);
                while sets < lines.len() {
                    terms += 1;
                    sets = sets * terms / usize::div_ceil(terms, 2);
                }
                terms
            }
            Self::NoCover { rectangles } => rectangles + 1,
            Self::NoTriangle { .. } => 4,
        }
    }
}
