//! Every page with needs is read, or named.
