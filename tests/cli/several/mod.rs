//! Several repositories, joined by `--with`.
