"""The English model: its sources, how it is built, and how it analyses a predicate."""
