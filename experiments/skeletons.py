"""Ships a pinned model's graph, which runs without torch: `python -m experiments.skeletons`."""

import argparse
import gzip

from sts.encoders.files import ModelFiles
from sts.encoders.published import PINNED_COMMITS, SHIPPED
from sts.encoders.skeleton import export_skeleton


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=PINNED_COMMITS)
    files = ModelFiles(parser.parse_args().model)
    path = SHIPPED / f"{files.identity()}.onnx.gz"
    if path.exists():
        parser.error(f"{path} exists, and the scores of saved models rest on it")
    path.write_bytes(gzip.compress(export_skeleton(files), mtime=0))


if __name__ == "__main__":
    main()
