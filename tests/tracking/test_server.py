import json

from sts.tracking.runs import Destination
from sts.tracking.server import prepare_ui
from sts.tracking.store import open_store


def test_the_list_of_runs_shows_metrics_and_leaves_out_trials(workspace):
    store = open_store()
    assert prepare_ui(store) == ""
    parent = Destination(store).start("multirun", "multirun").id
    job = Destination(store, parent=parent).start("job").id
    Destination(store, parent=parent).start("trial", "trial")

    key = prepare_ui(store).rpartition("viewStateShareKey=")[2]
    experiment = store.client.get_experiment_by_name("sts")
    view = json.loads(experiment.tags[f"mlflow.sharedViewState.{key}"])
    assert "metrics.`pearson/weighted_mean`" in view["selectedColumns"]
    listed = store.client.search_runs(
        [experiment.experiment_id], view["searchFilter"], order_by=[view["orderByKey"]]
    )
    assert [run.info.run_id for run in listed] == [job]
