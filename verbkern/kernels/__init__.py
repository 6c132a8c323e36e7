"""Tree kernels: the public kernel object over a compiled, tile-wise engine."""
