"""Word vectors and how they are learned."""
