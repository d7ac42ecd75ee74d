//! Runs as GitHub, GitLab and pre-commit start them.
