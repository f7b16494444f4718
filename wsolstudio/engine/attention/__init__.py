"""The attention network (Teh, Rochan and Wang 2016). docs/methods.md says where it departs from the paper."""
