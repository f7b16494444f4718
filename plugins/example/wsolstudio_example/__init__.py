"""An example plugin for WSOL Studio. Its pyproject.toml names the two classes that it adds."""
