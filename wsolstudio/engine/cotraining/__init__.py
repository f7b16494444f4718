"""Phase two: views that teach one another (Zhang, Yang and Feng 2018, section 3.2). Start at `rounds.cotrain`."""
