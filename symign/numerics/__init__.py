"""Integrals, sums and plain expressions to N right digits.

Start at `evaluate`. A `program` compiles an expression to the `operations` on `balls`, and `binders` hands
each integral or sum to `integration` or `summation`, which cut its range where `survey` finds a feature.
`landscape` gives values, derivatives and bounds to the searches for an optimum or a geodesic.
"""
