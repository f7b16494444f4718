"""Built-in backbones and proposal sources, found through entry points like any other plugin."""
