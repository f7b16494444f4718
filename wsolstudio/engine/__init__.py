"""The chain from tags to boxes: backbone, proposals, phase one, phase two, boxes."""
