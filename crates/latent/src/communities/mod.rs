//! Communities in graphs.
