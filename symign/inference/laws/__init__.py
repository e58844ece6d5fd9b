"""Distributions on a model's parameters, and what is computed from them.

Start at `law`. Its kernel is one of the `priors` times one of the `weights`, and `conjugate` names it.
"""
