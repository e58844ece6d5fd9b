"""Actions, posteriors and estimates.

Start at `posterior` or `estimate`. Both read data by `intake`, and get an objective from `evidence`. Then
`laws` integrates a posterior, and `optima` minimises. `ground_state` and `comparison` stand on their own.
"""
