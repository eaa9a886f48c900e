"""Where the release's fixtures are, and the values that it gave."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_1 = FIXTURES / "format-1"
EXPECTED = json.loads((FORMAT_1 / "models" / "expected.json").read_bytes())
PAIRS = EXPECTED["pairs"]
