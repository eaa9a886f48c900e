"""Where the releases' fixtures are, and the values that they gave."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_1 = FIXTURES / "format-1"
FORMAT_2 = FIXTURES / "format-2"
EXPECTED = json.loads((FORMAT_1 / "models" / "expected.json").read_bytes())
PAIRS = EXPECTED["pairs"]
EXPECTED_2 = json.loads((FORMAT_2 / "models" / "expected.json").read_bytes())
PAIRS_2 = EXPECTED_2["pairs"]
