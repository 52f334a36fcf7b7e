//! Weak supervision: labelling functions, and the model that joins their votes.
