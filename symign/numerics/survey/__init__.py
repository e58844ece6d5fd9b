"""Finding an integrand's kinks, poles, steps and peaks before it is integrated.

Start at `landmarks`. It follows the `watches` from sample to sample, and `gaps` bounds the `suspects`
between the samples, by `enclosures`. `systems` searches boxes in several variables.
"""
