//! datasheet
