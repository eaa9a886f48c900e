"""`sts ui` serves the runs in MLflow's web interface."""

import argparse

from sts.storage.urls import without_passwords


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="sts ui", description="Browse the runs in MLflow.")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")
    options = parser.parse_args(arguments)

    from sts.tracking.server import prepare_ui, serve_ui
    from sts.tracking.store import open_store

    store = open_store(create=False)
    if store.is_web_server:
        print("The runs are on a server that has its own interface:", without_passwords(store.uri))
        return 0
    address = f"http://{options.host}:{options.port}/{prepare_ui(store)}"
    print(f"Runs: {address} (Ctrl-C stops the server)", flush=True)
    return serve_ui(store, options.host, options.port)
