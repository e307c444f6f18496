//! The columns and the target, rotated together so that the columns in use make a triangle.

/// Rows are padded to whole blocks, which compile to vector instructions.
const BLOCK: usize = 8;

/// Basic column `i` is zero below row `i`. The rows below the triangle therefore hold what the basic
/// columns leave of each other column, and of the target.
pub(super) struct Tableau {
    /// By rows. The target comes after the columns.
    cells: Vec<f64>,
    width: usize,
    target: usize,
    basic: Vec<usize>,
    /// Two rows of scratch space.
    sums: [Vec<f64>; 2],
}

impl Tableau {
    /// The length of a row for this many columns.
    pub fn width(columns: usize) -> usize {
        (columns + 1).next_multiple_of(BLOCK)
    }

    pub fn new(columns: usize) -> Self {
        let width = Self::width(columns);
        let sums = [vec![0.0; width], vec![0.0; width]];
        Self { cells: Vec::new(), width, target: columns, basic: Vec::new(), sums }
    }

    /// Starts again from these rows, in which the `basic` columns make a triangle.
    #[inline(always)]
    pub fn reset(&mut self, rows: &[f64], target: &[f64], basic: std::ops::Range<usize>) {
        self.cells.clear();
        self.cells.extend_from_slice(rows);
        for (i, &value) in target.iter().enumerate() {
            self.cells[i * self.width + self.target] = value;
        }
        self.basic.clear();
        self.basic.extend(basic);
    }

    pub fn basic(&self) -> &[usize] {
        &self.basic
    }

    /// Gives up the triangle.
    pub fn clear(&mut self) {
        self.basic.clear();
    }

    /// For each column, its remainder's product with the residual, and that remainder's squared length.
    #[inline(always)]
    pub fn remainders(&mut self) -> [&[f64]; 2] {
        let [slopes, squares] = &mut self.sums;
        let below = &self.cells[self.basic.len() * self.width..];
        for (block, (slopes, squares)) in blocks_mut(slopes).zip(blocks_mut(squares)).enumerate() {
            let (mut slope, mut square) = ([0.0; BLOCK], [0.0; BLOCK]);
            for row in below.chunks_exact(self.width) {
                let (cells, residual) = (row.as_chunks::<BLOCK>().0[block], row[self.target]);
                for lane in 0..BLOCK {
                    slope[lane] += residual * cells[lane];
                    square[lane] += cells[lane] * cells[lane];
                }
            }
            (*slopes, *squares) = (slope, square);
        }
        [&slopes[..self.target], &squares[..self.target]]
    }

    /// Makes a column basic, by a Householder reflection. `height` is the length of its remainder.
    #[inline(always)]
    pub fn enter(&mut self, column: usize, height: f64) {
        let below = &mut self.cells[self.basic.len() * self.width..];
        let diagonal = -height.copysign(below[column]);
        // The column serves as the mirror's normal until its own row is reflected.
        below[column] -= diagonal;
        let (factor, products) = ((diagonal * below[column]).recip(), &mut self.sums[0]);
        products.fill(0.0);
        for row in below.chunks_exact(self.width) {
            add(products, factor * row[column], row);
        }
        for row in below.chunks_exact_mut(self.width) {
            add(row, row[column], products);
            row[column] = 0.0;
        }
        below[column] = diagonal;
        self.basic.push(column);
    }

    /// Drops the basic column in this place, and restores the triangle by plane rotations.
    #[inline(always)]
    pub fn leave(&mut self, place: usize) {
        self.basic.remove(place);
        for (i, &column) in self.basic.iter().enumerate().skip(place) {
            let (upper, lower) = self.cells[i * self.width..].split_at_mut(self.width);
            let (a, b) = (upper[column], lower[column]);
            let inverse = (a * a + b * b).sqrt().recip();
            let (cos, sin) = (a * inverse, b * inverse);
            for (upper, lower) in blocks_mut(upper).zip(blocks_mut(lower)) {
                let (x, y) = (*upper, *lower);
                for lane in 0..BLOCK {
                    upper[lane] = cos * x[lane] + sin * y[lane];
                    lower[lane] = cos * y[lane] - sin * x[lane];
                }
            }
            lower[column] = 0.0;
        }
    }

    /// Measures every column and the target from this column. If any is basic, it must be the first.
    #[inline(always)]
    pub fn move_origin(&mut self, column: usize) {
        let rows = if self.basic.is_empty() { usize::MAX } else { 1 };
        for row in self.cells.chunks_exact_mut(self.width).take(rows) {
            let shift = row[column];
            row[..=self.target].iter_mut().for_each(|cell| *cell -= shift);
        }
    }

    /// Appends the weights, of any sign, with which the basic columns come nearest to the target.
    #[inline(always)]
    pub fn solve(&self, weights: &mut Vec<f64>) {
        let start = weights.len();
        weights.extend((0..self.basic.len()).map(|i| self.cells[i * self.width + self.target]));
        let weights = &mut weights[start..];
        for (i, &column) in self.basic.iter().enumerate().rev() {
            let weight = weights[i] / self.cells[i * self.width + column];
            weights[i] = weight;
            for (above, rest) in weights[..i].iter_mut().enumerate() {
                *rest -= weight * self.cells[above * self.width + column];
            }
        }
    }
}

#[inline(always)]
fn blocks_mut(row: &mut [f64]) -> std::slice::IterMut<'_, [f64; BLOCK]> {
    row.as_chunks_mut().0.iter_mut()
}

#[inline(always)]
fn add(sum: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, &terms) in blocks_mut(sum).zip(terms.as_chunks::<BLOCK>().0) {
        let mut block = *sum;
        for lane in 0..BLOCK {
            block[lane] += factor * terms[lane];
        }
        *sum = block;
    }
}
