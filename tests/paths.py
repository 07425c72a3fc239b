from pathlib import Path

ROOT = Path(__file__).parents[1]
# A sample of each version of each stored format. None is ever edited.
FORMATS = ROOT / "tests/release/formats"
