//! Large sparse systems.
