//! What a file promises to its users: signatures, routes, keys and schemas.
