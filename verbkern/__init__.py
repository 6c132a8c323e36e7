"""Fast tree kernels, and verb classification for VerbNet and FrameNet."""

import lazy_loader

# The public names are listed in __init__.pyi, for editors too. Each loads on first use, so that
# importing verbkern loads neither Numba nor scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.1.0"
