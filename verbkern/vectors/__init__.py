"""Word vectors: static ones from files or LSA, and contextual ones from an encoder."""
