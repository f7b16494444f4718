"""Turn photos that only have tags into boxes for training a detector."""
