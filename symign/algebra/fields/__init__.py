"""The rational normal form: atoms, their relations, and arithmetic in FLINT.

Start at `field`, which puts the atoms' meanings (`powers`, `identities`, `links`) into the ring of
`extensions`, on the arithmetic of `quotients`. `zeros` is the zero test. Callers use `algebra.rational`.
"""
