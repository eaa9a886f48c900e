import json

from sts.tracking.lifecycle import start_run
from sts.tracking.server import runs_page
from sts.tracking.store import open_store


def test_the_list_of_runs_shows_metrics_and_leaves_out_trials(workspace):
    store = open_store()
    assert runs_page(store) == ""
    parent = start_run(store, "sts", "multirun", kind="multirun")
    job = start_run(store, "sts", "job", parent=parent)
    start_run(store, "sts", "trial", kind="trial", parent=parent)

    key = runs_page(store).rpartition("viewStateShareKey=")[2]
    experiment = store.client.get_experiment_by_name("sts")
    view = json.loads(experiment.tags[f"mlflow.sharedViewState.{key}"])
    assert "metrics.`pearson/weighted_mean`" in view["selectedColumns"]
    listed = store.client.search_runs(
        [experiment.experiment_id], view["searchFilter"], order_by=[view["orderByKey"]]
    )
    assert [run.info.run_id for run in listed] == [job]
