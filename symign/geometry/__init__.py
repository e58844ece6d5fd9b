"""Metrics, connections and lengths.

Start at `geometry`, the public class. It takes its metric from `fisher`, its tensors from `curvature`, and
lengths and volumes from `curves`, `distances` and `volumes`. `regions` serves inference as well.
"""
