"""Derive, verify and export the formulas of information geometry and the Geometric Theory of Ignorance."""

import lazy_loader

# The names are loaded on first use, so that `symign --help` does not wait for SymPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
