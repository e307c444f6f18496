//! Sums by community, of which few are touched at a time.

/// A vector of sums that is cleared and listed in time proportional to what was added.
pub struct Tally {
    sums: Vec<f64>,
    /// The first `count` are the places in use. One spare slot lets `add` do without a branch.
    touched: Vec<u32>,
    count: usize,
    total: f64,
}

impl Tally {
    pub fn new(length: usize) -> Self {
        Self { sums: vec![0.0; length], touched: vec![0; length + 1], count: 0, total: 0.0 }
    }

    /// `amount` is not negative.
    #[inline]
    pub fn add(&mut self, place: u32, amount: f64) {
        let sum = &mut self.sums[place as usize];
        self.touched[self.count] = place;
        self.count += usize::from((*sum == 0.0) & (amount > 0.0));
        *sum += amount;
        self.total += amount;
    }

    /// Starts afresh with these amounts. It is `add` with the running figures kept in registers.
    #[inline]
    pub fn set(&mut self, amounts: impl Iterator<Item = (u32, f64)>) {
        self.clear();
        let (sums, touched) = (&mut self.sums[..], &mut self.touched[..]);
        (self.count, self.total) = amounts.fold((0, 0.0), |(count, total), (place, amount)| {
            let before = sums[place as usize];
            (sums[place as usize], touched[count]) = (before + amount, place);
            (count + usize::from((before.to_bits() == 0) & (amount > 0.0)), total + amount)
        });
    }

    /// Sets the total, which may count places that were not added to.
    pub fn set_total(&mut self, total: f64) {
        self.total = total;
    }

    #[inline]
    pub fn get(&self, place: u32) -> f64 {
        self.sums[place as usize]
    }

    pub fn total(&self) -> f64 {
        self.total
    }

    /// The places in use, in the order of their first use, with their sums.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> + Clone {
        self.touched[..self.count].iter().map(|&place| (place, self.get(place)))
    }

    #[inline]
    pub fn clear(&mut self) {
        self.touched[..self.count].iter().for_each(|&place| self.sums[place as usize] = 0.0);
        (self.count, self.total) = (0, 0.0);
    }
}
