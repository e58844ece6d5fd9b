"""Families of densities, and the passage from abstract results to them.

Start at `model`, whose refusals are in `checks`, and at the `catalogue` of named families. `specialize` reads
its `bindings`, evaluates on `finite` spaces or on `charts`, and leaves a whole minimum to `optima`.
"""
