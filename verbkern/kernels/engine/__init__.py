"""The compiled engine, which computes Gram matrices of trees. docs/engine.md explains it."""
