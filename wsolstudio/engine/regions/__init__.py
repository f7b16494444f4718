"""What both papers share: a feature for each proposal, and boxes from the scores that a head gives them."""
