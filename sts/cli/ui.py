"""`sts ui`: browse the runs in MLflow."""

import argparse


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="sts ui", description="Browse the runs in MLflow.")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")
    options = parser.parse_args(arguments)

    from sts.tracking.lifecycle import mark_abandoned_runs
    from sts.tracking.server import runs_page, serve_ui
    from sts.tracking.store import open_store

    store = open_store(create=False)
    if store.uri.startswith(("http://", "https://")):
        print(f"The runs are on a server that has its own interface: {store.uri}")
        return 0
    mark_abandoned_runs(store)
    page = runs_page(store)
    print(
        f"Runs: http://{options.host}:{options.port}/{page} (Ctrl-C stops the server)", flush=True
    )
    return serve_ui(store, options.host, options.port)
