"""No module of the package imports itself, however indirectly."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other():
    # grimp also sees the imports inside functions and under TYPE_CHECKING.
    graph = grimp.build_graph("sts", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # Its CycleError names the circle.
    assert order.index("sts.model.scoring") < order.index("sts.model.model")
