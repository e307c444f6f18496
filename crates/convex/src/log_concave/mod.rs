//! log_concave
