"""`sts ui`: browse the runs in MLflow."""

import argparse


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="sts ui", description="Browse the runs in MLflow.")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")
    options = parser.parse_args(arguments)

    from sts.tracking.lifecycle import mark_abandoned_runs
    from sts.tracking.server import serve_ui
    from sts.tracking.store import open_store

    store = open_store(create=False)
    if store.uri.startswith(("http://", "https://")):
        print(f"The runs are on a server that has its own interface: {store.uri}")
        return 0
    mark_abandoned_runs(store)
    experiment = store.client.get_experiment_by_name("sts")
    page = f"#/experiments/{experiment.experiment_id}/runs" if experiment else ""
    print(
        f"Runs: http://{options.host}:{options.port}/{page} (Ctrl-C stops the server)", flush=True
    )
    return serve_ui(store, options.host, options.port)
