import os
import subprocess
import sys
from pathlib import Path


def test_a_box_lands_where_the_mouse_is_on_a_dense_screen():
    """Qt reads its scale once, as it starts, so the canvas's own test is run again in another process."""
    tests = [Path(__file__).parents[1] / "tools/test_by_hand.py", "-k", "a_drag_draws"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        env=os.environ | {"QT_SCALE_FACTOR": "2"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
