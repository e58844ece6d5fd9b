"""The global minimum of a function, and the proof that it is one.

Start at `global_minimum`, which tries `exact_rules` and then `numerical_minimum`. There `descent` finds a
low point. No point is lower if `convexity` holds, or if `branch_and_bound` and `outskirts` clear the rest.
"""
