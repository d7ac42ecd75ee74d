//! All of the text of a need, wherever it is written, and all that names a need.
