"""The numerical work behind the ground state.

`theories` tabulates a model on `quadrature_nodes`, and `iteration` descends on that table.
"""
