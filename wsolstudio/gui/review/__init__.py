"""Deciding on boxes: one at a time by key, or a screenful of crops at once."""
