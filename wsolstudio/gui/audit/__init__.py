"""The Finish page: when to stop reviewing."""
