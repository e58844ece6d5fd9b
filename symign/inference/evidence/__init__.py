"""What the data say of a model: likelihoods, sums over the data and kernel estimates.

Start at `objective`, which builds on `likelihood` or on `smoothing`. Much data stay in `tallies`, inside
the nodes of `data_sums`, so that no observation needs a SymPy object.
"""
