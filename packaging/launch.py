"""What the bundle's programs run."""

import logging
import os
import sys

from wsolstudio.cli import main

# A program without a console has no standard streams on Windows, and the model libraries write to them.
for name in ("stdout", "stderr"):
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115

# It warns that the bundle has no Triton, which only compiled models need.
logging.getLogger("torch.utils.flop_counter").disabled = True

main()
