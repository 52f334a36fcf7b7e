//! Models that a user has trained on labels of their own.
