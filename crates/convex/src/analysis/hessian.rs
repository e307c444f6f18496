//! The second-order condition on one cell.

use std::collections::{BTreeMap, BTreeSet};

use super::algebra::{Algebra, Cell, Gradient, Monomial, Poly, Sign, Site, Symbol, number};
use super::definite::{Square, may_be_semidefinite, semidefinite, work};
use super::sign::{Claim, Finding, boxes};
use crate::{Interval, Step};

/// The largest Hessian whose minors are expanded.
const MAX_MINOR: usize = 10;

/// The largest Hessian that a proof writes out, and the most blocks whose proofs it gives.
const SHOWN: usize = 3;

/// The second derivatives among variables that no second derivative links to the others.
struct Block {
    variables: Vec<Symbol>,
    entries: Square<Poly>,
}

/// Minors by their rows and columns.
type Minors = BTreeMap<(Vec<usize>, Vec<usize>), Poly>;

impl Algebra {
    /// Proves that a formula is convex on a cell if the sign is plus, or else concave.
    pub fn bends(&mut self, f: &Poly, cell: &mut Cell, sign: Sign) -> Option<Vec<Step>> {
        let blocks = self.blocks(&sign.of(f.clone()))?;
        for block in &blocks {
            let mut samples = self.samples(cell).iter_mut();
            samples
                .all(|site| {
                    self.enclose_block(block, site).is_none_or(|it| may_be_semidefinite(&it))
                })
                .then_some(())?;
        }
        let (count, mut steps) = (blocks.len(), Vec::new());
        for (place, block) in blocks.into_iter().enumerate() {
            let found = self.prove_block(block, cell, sign)?;
            steps.extend(found.into_iter().filter(|_| place < SHOWN));
        }
        if count > SHOWN {
            let claim =
                format!("the same holds of the other {} blocks of the Hessian", count - SHOWN);
            steps.push(Step { claim, reason: "each is proved in the same ways".into() });
        }
        Some([std::mem::take(&mut cell.lemmas), steps].concat())
    }

    fn blocks(&mut self, f: &Poly) -> Option<Vec<Block>> {
        let mut rows = BTreeMap::<Symbol, Gradient>::new();
        for (x, slope) in self.gradient(f)? {
            rows.insert(x, self.gradient(&slope)?);
        }
        rows.retain(|_, row| !row.is_empty());
        let mut blocks = Vec::new();
        while let Some(&first) = rows.keys().next() {
            let (mut pending, mut members) = (BTreeSet::from([first]), BTreeMap::new());
            while let Some(x) = pending.pop_first() {
                let row = rows.remove(&x).unwrap_or_default();
                pending.extend(row.keys().filter(|y| rows.contains_key(y)));
                members.insert(x, row);
            }
            self.spend(8 * members.len() * members.len())?;
            let variables = Vec::from_iter(members.keys().copied());
            let dense = |mut row: Gradient| {
                variables.iter().map(|y| row.remove(y).unwrap_or_default()).collect()
            };
            blocks.push(Block { entries: members.into_values().map(dense).collect(), variables });
        }
        Some(blocks)
    }

    fn enclose_block(&mut self, block: &Block, site: &mut Site) -> Option<Square<Interval>> {
        self.spend(work(block.variables.len()))?;
        Some(
            block
                .entries
                .iter()
                .map(|row| row.iter().map(|it| self.enclose(it, site)).collect())
                .collect(),
        )
    }

    fn prove_block(&mut self, mut block: Block, cell: &mut Cell, sign: Sign) -> Option<Vec<Step>> {
        let size = block.variables.len();
        if size <= MAX_MINOR {
            for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                block.entries[i][j] = self.simplified(&block.entries[i][j], cell);
                block.entries[j][i] = block.entries[i][j].clone();
            }
        }
        if size <= MAX_MINOR && self.is_flat_along_rays(&block, cell) {
            let last = block.variables.pop().map(|x| self.show_symbol(x))?;
            block.entries.pop();
            block.entries.iter_mut().for_each(|row| row.truncate(size - 1));
            let step = Step {
                claim: format!("the Hessian in the variables other than {last} decides"),
                reason: format!(
                    "the Hessian times the point simplifies to zero, so but for affine terms it is a perspective with {last} as its scale"
                ),
            };
            return Some([vec![step], self.prove_block(block, cell, sign)?].concat());
        }
        let mut names =
            Vec::from_iter(block.variables.iter().take(7).map(|&x| self.show_symbol(x)));
        names.iter_mut().skip(6).for_each(|last| *last = "…".into());
        let mut show = |p: &Poly| self.show(&sign.of(p.clone()));
        if let [only] = &block.entries[..] {
            let (second, relation) = (show(&only[0]), sign.pick(">=", "<="));
            let mut steps = self.prove(&only[0], cell, Claim::Nonnegative)?;
            let place = self.show_cell(&block.variables[0].into(), cell);
            let claim =
                format!("the second derivative in {} is {second} {relation} 0{place}", names[0]);
            let reason = if steps.is_empty() {
                "its factors and terms show that"
            } else {
                "its other factors keep their signs"
            };
            steps.push(Step { claim, reason: reason.into() });
            return Some(steps);
        }
        let mut subject = format!("the Hessian in {}", names.join(", "));
        if size <= SHOWN {
            let row = |row: &Vec<Poly>| {
                format!("[{}]", Vec::from_iter(row.iter().map(&mut show)).join(", "))
            };
            let text = Vec::from_iter(block.entries.iter().map(row)).join(", ");
            subject += &if text.len() < 400 { format!(", [{text}],") } else { String::new() };
        }
        let (reason, mut steps) = self.prove_semidefinite(&block, cell)?;
        let claim = format!("{subject} is {} semidefinite", sign.pick("positive", "negative"));
        steps.push(Step {
            claim,
            reason: sign.pick("", "once it is negated, ").to_string() + &reason,
        });
        Some(steps)
    }

    /// Whether a function is homogeneous of degree one, as Euler's identity for its gradient shows.
    fn is_flat_along_rays(&mut self, block: &Block, cell: &mut Cell) -> bool {
        let mut is_zero = |row: &Vec<Poly>| {
            let mut terms = row.iter().zip(&block.variables);
            let sum = terms.try_fold(Poly::default(), |sum, (entry, &x)| {
                Some(sum + entry.shifted(&Monomial::of(x, 1.into()))?)
            });
            sum.is_some_and(|sum| {
                Sign::BOTH.iter().all(|sign| !self.dips(&sign.of(sum.clone()), cell))
                    && self.vanishes(&sum, cell)
            })
        };
        block.variables.len() > 1 && block.entries.iter().all(&mut is_zero)
    }

    /// A formula with its factors out, unless its sign is plainer as it stands.
    pub fn simplified(&mut self, p: &Poly, cell: &mut Cell) -> Poly {
        let found = self.lend(2, |algebra| algebra.factor(p, cell)?.product());
        match found {
            Some(simple) if simple.len() <= p.len() => simple,
            Some(simple)
                if simple.len() <= 4 * p.len()
                    && !self.has_signed_terms(p, cell, Claim::Nonnegative) =>
            {
                simple
            }
            _ => p.clone(),
        }
    }

    fn prove_semidefinite(
        &mut self,
        block: &Block,
        cell: &mut Cell,
    ) -> Option<(String, Vec<Step>)> {
        let size = block.variables.len();
        let numbers = block.entries.iter().map(|row| row.iter().map(Poly::as_number).collect());
        if let Some(numbers) = numbers.collect() {
            let rows = self.eliminate(numbers)?;
            let pivots = Vec::from_iter((0..size.min(8)).map(|i| number(&rows[i][i]))).join(", ");
            let more = if size > 8 { ", …" } else { "" };
            return Some((
                format!("exact elimination gives the pivots {pivots}{more}, and leaves nothing"),
                Vec::new(),
            ));
        }
        let plain = |reason: String| (reason, Vec::new());
        (self.by_intervals(block, cell, 0).map(plain))
            .or_else(|| self.lend(3, |algebra| algebra.by_minors(block, cell)))
            .or_else(|| self.lend(2, |algebra| algebra.by_form(block)).map(plain))
            .or_else(|| self.by_intervals(block, cell, usize::MAX).map(plain))
    }

    fn by_intervals(&mut self, block: &Block, cell: &mut Cell, most: usize) -> Option<String> {
        let variables =
            BTreeSet::from_iter(block.entries.iter().flatten().flat_map(|it| self.variables(it)));
        let count = self.cover(&Vec::from_iter(variables), cell, most, |algebra, region| {
            match algebra.enclose_block(block, &mut Site::new(region.iter().copied())) {
                Some(held) if semidefinite(&held).is_some() => Finding::Holds,
                Some(held) if may_be_semidefinite(&held) => Finding::Unsure,
                _ => Finding::Fails,
            }
        })?;
        Some(format!(
            "its entries lie in intervals that allow no negative eigenvalue, on {}",
            boxes(count)
        ))
    }

    /// Writes vᵀHv as a sum of squares.
    fn by_form(&mut self, block: &Block) -> Option<String> {
        let (mut context, mut form) = (block.variables.clone(), Poly::default());
        (block.variables.len() <= MAX_MINOR).then_some(())?;
        block.variables.iter().for_each(|_| context.push(self.fresh(&context)));
        let direction = &context[block.variables.len()..];
        for (row, &v) in block.entries.iter().zip(direction) {
            for (entry, &w) in row.iter().zip(direction) {
                let weight = Monomial::of(v, 1.into()).times(&Monomial::of(w, 1.into()))?;
                form = form + self.expand(entry)?.shifted(&weight)?;
            }
        }
        let squares = self.is_polynomial(&form).then(|| self.sum_of_squares(&form))??;
        let direction = Vec::from_iter(direction.iter().map(|&v| self.show_symbol(v))).join(", ");
        Some(format!("its quadratic form along ({direction}) is {squares}"))
    }

    /// Sylvester's criterion. A leading minor that is not negative, and positive somewhere, is positive almost
    /// everywhere, because it is analytic. Variables that would make one vanish must add nothing to the rank.
    fn by_minors(&mut self, block: &Block, cell: &mut Cell) -> Option<(String, Vec<Step>)> {
        let size = Some(block.variables.len()).filter(|&size| size <= MAX_MINOR)?;
        let (mut known, mut steps) = (Minors::new(), Vec::new());
        let (mut pivots, mut others, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let with = |pivots: &[usize], last: usize| [pivots, &[last]].concat();
        for i in 0..size {
            let minor = self.minor(block, with(&pivots, i), with(&pivots, i), &mut known, cell)?;
            if minor.is_zero() {
                others.push(i);
                continue;
            }
            let mut samples = self.samples(cell).iter_mut();
            samples.any(|site| self.is_positive_at(&minor, site)).then_some(())?;
            steps.extend(self.prove(&minor, cell, Claim::Nonnegative)?);
            values.push(self.show(&minor));
            pivots.push(i);
        }
        for (&i, &j) in others.iter().flat_map(|i| others.iter().map(move |j| (i, j))) {
            let bordered =
                self.minor(block, with(&pivots, i), with(&pivots, j), &mut known, cell)?;
            bordered.is_zero().then_some(())?;
        }
        let listed = Some(values.join(" and ")).filter(|text| text.len() < 600);
        let mut reason = format!(
            "no leading minor is negative{}",
            listed.map_or(String::new(), |it| format!(": they are {it}"))
        );
        if !others.is_empty() {
            reason += &format!("; its rank is {}", pivots.len());
        }
        Some((reason, steps))
    }

    /// A determinant, expanded along its last row.
    fn minor(
        &mut self,
        block: &Block,
        rows: Vec<usize>,
        columns: Vec<usize>,
        known: &mut Minors,
        cell: &mut Cell,
    ) -> Option<Poly> {
        let Some((&last, earlier)) = rows.split_last() else { return Some(1.into()) };
        let key = (rows.clone(), columns.clone());
        if !known.contains_key(&key) {
            let mut sum = Poly::default();
            for (place, &j) in
                columns.iter().enumerate().filter(|it| !block.entries[last][*it.1].is_zero())
            {
                let rest = columns.iter().copied().filter(|&other| other != j).collect();
                let cofactor = self.minor(block, earlier.to_vec(), rest, known, cell)?;
                let term = self.multiply(&cofactor, &block.entries[last][j])?;
                sum = if (place + earlier.len()) % 2 == 0 { sum + term } else { sum - term };
            }
            known.insert(key.clone(), self.simplified(&sum, cell));
        }
        known.get(&key).cloned()
    }
}
