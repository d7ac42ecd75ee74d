//! Sphinx projects: where they are, and what `conf.py` and `ubproject.toml` say.
