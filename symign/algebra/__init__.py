"""Signs from ranges, the normal forms, series and tidy output.

Start at `signs` (is it positive?), `rational` (is it zero?), `abstract` (the same for abstract integrals),
`asymptotics` (limits and convergence) and `tidy` (a short form). The subpackages do the work behind these.
`building` and `inspection` make and examine expressions more quickly than SymPy does.
"""
