"""ML-LocNet (Zhang, Yang and Feng 2018). docs/methods.md says where it departs from the paper."""
