import pytest

from sts.errors import ConfigError
from sts.features.structure.distributed_trees import DistributedTreeKernel
from sts.features.structure.generalisation import SyntacticGeneralisation
from sts.features.structure.partial_trees import PartialTreeKernel

GROUPS = [PartialTreeKernel(), DistributedTreeKernel(), SyntacticGeneralisation()]


@pytest.mark.real
@pytest.mark.parametrize("group", GROUPS, ids=repr)
def test_more_shared_structure_scores_higher(group):
    others = ["The tenant sued the owner", "The tenant sued the old owner.", "It rains. Go home!"]
    same, close, far = group.transform([("The tenant sued the owner.", other) for other in others])
    assert same == pytest.approx(1)
    assert 1 > close > far + 0.2


@pytest.mark.parametrize(
    ("group", "name"),
    [
        (PartialTreeKernel(decay=0), "decay"),
        (PartialTreeKernel(depth_decay=2), "depth_decay"),
        (DistributedTreeKernel(dimension=1001), "dimension"),
        (DistributedTreeKernel(decay=None), "decay"),
    ],
)
def test_bad_settings_are_named(group, name):
    with pytest.raises(ConfigError, match=f"kernel.{name}"):
        group.prepare()
