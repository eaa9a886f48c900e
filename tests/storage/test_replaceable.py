import os

import pytest

from sts.errors import StsError
from sts.storage.atomic import check_replaceable


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize(
    ("place", "cause"), [("pipe", "it is a file"), ("pipe/model", "is not a writable folder")]
)
def test_a_pipe_is_no_place_for_a_folder(tmp_path, place, cause):
    os.mkfifo(tmp_path / "pipe", 0o700)
    with pytest.raises(StsError, match=cause):
        check_replaceable(tmp_path / place, "a model", set())
