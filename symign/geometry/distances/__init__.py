"""The Fisher–Rao distance.

Start at `distance`, which tries the closed forms of `primitives` and `space_forms`. Failing those it gives
the node in `inert`, whose digits come from `geodesic_solver` once `minimality` finds no shorter curve.
"""
