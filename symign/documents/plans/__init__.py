"""From the chains of a paper, read in order, to items that can each be judged alone."""
