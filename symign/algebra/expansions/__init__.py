"""Series and asymptotic expansions, behind `algebra.asymptotics` and `algebra.series`.

`approach` rewrites an expression near a point, by the rules in `special_functions`, and `expander` expands
the result in the series of `truncated`. `cases` splits the parameters' region where a sign is open.
"""
