//! Files of keys and values.
