"""How signs are proved: bounds on atoms, and the elimination of variables.

Start at `proofs`. It tries `evident` and `function_signs`, and then `regions` sets out the `bounds` for
`elimination`. `probes` and `sign_changes` only cut hopeless proofs short. Callers use `algebra.signs`.
"""
