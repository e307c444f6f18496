//! quasi
