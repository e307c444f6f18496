//! The commands that estimate the coefficients of a linear model.
