"""Sums and products, finite and infinite.

Start at `sums`, which tries `regular_series` (a tail bounded by its form), `smooth_sums` (a tail as an
integral) and `rough_sums` (terms that oscillate or jump). Each gets its values from `terms`.
"""
