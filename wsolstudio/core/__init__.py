"""The types that every layer shares, geometry and metrics. NumPy only."""
