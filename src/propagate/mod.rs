//! Label propagation over classes and their instances.
