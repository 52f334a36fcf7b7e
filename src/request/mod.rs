//! What the Python package and the server share: options by name, and one result a document.
