"""One photo with all that is known of it, and the editor around it."""
