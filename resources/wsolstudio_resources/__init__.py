"""Icons, the theme and the sample collection."""
