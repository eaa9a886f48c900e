"""Distils what `fast` and `instant` build on: `python -m experiments.distillation NAME`.

NAME is a new edition of `student` or `static`, such as student@2. With an empty cache, the pairs
and their scores take about half an hour on one core, and each student ten minutes more.
"""

import argparse
import io

import numpy as np

from experiments.distillation import static_student, student
from experiments.distillation.pairs import teacher_scores, token_vectors, unlabelled_pairs
from experiments.distillation.static_vectors import distil_vectors
from sts.cli.streams import log_to_stderr
from sts.encoders.published import SHIPPED
from sts.encoders.static import StaticEncoder


def _student() -> bytes:
    pairs = unlabelled_pairs()
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = dict(zip(texts, token_vectors(texts), strict=True))
    inputs = [(vectors[first], vectors[second]) for first, second in pairs]
    return student.export(student.train(inputs, teacher_scores(pairs)), inputs[0])


def _static() -> bytes:
    pairs = unlabelled_pairs()
    arrays = distil_vectors(list(dict.fromkeys(text for pair in pairs for text in pair)))
    arrays |= static_student.train(StaticEncoder.of(arrays), pairs, teacher_scores(pairs))
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


_KINDS = {"student": (_student, ".onnx"), "static": (_static, ".npz")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", metavar="NAME")
    name = parser.parse_args().name
    if (kind := name.partition("@")[0]) not in _KINDS:
        parser.error(f"NAME begins with {' or '.join(_KINDS)}")
    build, suffix = _KINDS[kind]
    if (path := SHIPPED / f"{name}{suffix}").exists():
        parser.error(f"{path} exists, and the scores of saved models rest on it")
    log_to_stderr()
    path.write_bytes(build())


if __name__ == "__main__":
    main()
