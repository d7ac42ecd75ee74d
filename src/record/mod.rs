//! The only state: `.pharaoh/session.json` and the sign-off file.
