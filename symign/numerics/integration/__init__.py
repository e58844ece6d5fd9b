"""Integrals in one variable and in several.

Start at `integrals`, which tries `holomorphic` and then `quadrature`: the `trapezoid` rule on `pieces`.
In several variables, `cubature` takes smooth functions whole, and `shadows` guides nested quadrature.
"""
