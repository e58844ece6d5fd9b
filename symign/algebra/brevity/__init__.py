"""The search for a short way to write an expression, behind `algebra.tidy`.

`grouping` factors and splits a rational function, `joining` merges powers and logarithms, `sizes` judges
the candidates, and `prospects` tells where a search would be in vain.
"""
