import argparse

import pytest

from sts.cli.options import add_file_options, join_negative_values, layout_from


@pytest.mark.parametrize(
    "flags", ["--scale -3..3 --missing -99,999", "--scale=-3..3 --missing=-99,999"]
)
def test_a_value_may_start_with_a_minus(flags):
    parser = argparse.ArgumentParser()
    add_file_options(parser, labelled=True)
    layout = layout_from(parser.parse_args(join_negative_values(flags.split())))
    assert (layout.scale, layout.missing) == ((-3, 3), ("-99", "999"))
