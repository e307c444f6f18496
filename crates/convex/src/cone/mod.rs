//! cone
