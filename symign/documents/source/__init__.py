"""From the files of a paper to its prose, formulas, hints and boundaries."""
