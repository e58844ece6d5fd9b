"""The rules and the numerical methods behind the Fisher–Rao distance."""
