"""Declares the named data sets, in official order. checksums.json has their files' SHA-256."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sts.data.pairs import SEMEVAL_SCALE, UNIT_SCALE, Scale
from sts.fetch.resource import PinnedFile, Resource, Source, github


@dataclass(frozen=True)
class DataSet:
    """Declares a tab-separated file without quoting, and perhaps a second one of scores.

    Attributes:
        reference: `collection/set`, as `data.train` and `data.test` call it.
        name: What metric names call it.
        citation: Its authors and year.
        files: What to fetch, or the name of a file of the built-in sample.
        text_cells: The positions of the two texts in a row, counted from 0.
        gold_cell: The position of the score, or None if the scores are in the second file.
        has_header: Whether the first line names the columns.
        scale: The range of the scores.
        semeval_output: The file name under which the task expected a system's scores.
    """

    reference: str
    name: str
    citation: str
    files: Resource | str
    text_cells: tuple[int, int] = (0, 1)
    gold_cell: int | None = None
    has_header: bool = False
    scale: Scale = SEMEVAL_SCALE
    semeval_output: str | None = None

    @property
    def collection(self) -> str:
        """Return the part of the reference before the slash."""
        return self.reference.partition("/")[0]


_CHECKSUMS = json.loads(Path(__file__).with_name("checksums.json").read_bytes())

_STASIS = github("alvations/stasis", "1fc82d8a9bc988b7d2ddedc8fc61b71ec2e69c4d")
_SYNWMD = github("amao0o0/SynWMD", "59042a92e862db58bd01e47914345d2f52d2a4a3")
_STS_EVAL = github("eduardofv/sts_eval", "b4cd273eb2c6cc0de34ebeffebd12ebf155ecff6")
_BRMSON = github("brmson/dataset-sts", "e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081")
_MRPC = github("wasiahmad/paraphrase_identification", "88b208d0d094ab945d2401d9393531be1fec0076")

# Each folder of the mirror, and where its files are published.
_FOLDER_URLS = {
    "sts/2012/train": f"{_STASIS}/STS-data/STS2012-train",
    **{f"sts/{year}/test": f"{_STASIS}/STS-data/STS{year}-gold" for year in range(2012, 2016)},
    "sts/2016/test": f"{_SYNWMD}/data/downstream/STS/STS16-en-test/sts2016-english-with-gs-v1.0",
    "stsb": f"{_SYNWMD}/data/downstream/STS/STSBenchmark/stsbenchmark",
    "sick": f"{_BRMSON}/data/sts/sick2014",
    "mrpc": f"{_MRPC}/dataset/msr-paraphrase-corpus",
}
_ZIPPED = {
    "STS.input.track5.en-en.txt": Source(
        f"{_STS_EVAL}/data/sources/Sts2017.eval.v1.1.zip",
        "STS2017.eval.v1.1/STS.input.track5.en-en.txt",
    ),
    "STS.gs.track5.en-en.txt": Source(
        f"{_STS_EVAL}/data/sources/Sts2017.gs.zip", "STS2017.gs/STS.gs.track5.en-en.txt"
    ),
}

_MICROSOFT = "Microsoft Research Shared Source licence, non-commercial"
_LICENCES = {
    "MSRpar": _MICROSOFT,
    "MSRvid": "Microsoft Research's terms for its Video Description Corpus",
    "headlines": "acknowledge the Europe Media Monitor",
    "images": "CC BY-SA",
    **dict.fromkeys(
        ("answers-forums", "answer-answer", "question-question"), "CC BY-SA 3.0, Stack Exchange"
    ),
    "plagiarism": "CC BY-NC-SA 2.0 UK",
    "postediting": "CC BY 4.0",
    "track5.en-en": "CC BY-SA 4.0",
}


def _resource(reference: str, about: str, licence: str, folder: str, *names: str) -> Resource:
    files = tuple(
        PinnedFile(
            name,
            _CHECKSUMS[folder][name],
            Source(f"data/{folder}/{name}"),
            _ZIPPED.get(name) or Source(f"{_FOLDER_URLS[folder]}/{name}"),
        )
        for name in names
    )
    return Resource(reference, about, licence, files)


def _semeval(
    collection: str, folder: str, citation: str, stems: str, prefix: str = "STS"
) -> Iterator[DataSet]:
    for stem in stems.split():
        name = stem.removeprefix("surprise.")
        reference = f"{collection}/{name}"
        files = _resource(
            reference,
            f"SemEval STS {folder.removeprefix('sts/').replace('/', ' ')} data",
            _LICENCES.get(name, "no licence stated"),
            folder,
            f"{prefix}.input.{stem}.txt",
            f"{prefix}.gs.{stem}.txt",
        )
        yield DataSet(
            reference, name, citation, files, semeval_output=f"{prefix}.output.{stem}.txt"
        )


def _corpus(
    collection: str, about: str, citation: str, licence: str, splits: dict[str, str], **shape: Any
) -> Iterator[DataSet]:
    for split, file in splits.items():
        reference = f"{collection}/{split}"
        name = collection if split == "test" else f"{collection}-{split}"
        files = _resource(reference, about, licence, collection, file)
        yield DataSet(reference, name, citation, files, **shape)


def _sample(collection: str, split: str) -> Iterator[DataSet]:
    for genre in ("captions", "news", "questions"):
        file = f"{genre}.{split}.tsv"
        yield DataSet(f"{collection}/{genre}", genre, "", file, gold_cell=2, has_header=True)


_DECLARED = (
    *_sample("sample-train", "train"),
    *_sample("sample", "test"),
    *_semeval("sts2012-train", "sts/2012/train", "Agirre et al. 2012", "MSRpar MSRvid SMTeuroparl"),
    *_semeval(
        "sts2012",
        "sts/2012/test",
        "Agirre et al. 2012",
        "MSRpar MSRvid SMTeuroparl surprise.OnWN surprise.SMTnews",
    ),
    *_semeval("sts2013", "sts/2013/test", "Agirre et al. 2013", "FNWN headlines OnWN"),
    *_semeval(
        "sts2014",
        "sts/2014/test",
        "Agirre et al. 2014",
        "deft-forum deft-news headlines images OnWN tweet-news",
    ),
    *_semeval(
        "sts2015",
        "sts/2015/test",
        "Agirre et al. 2015",
        "answers-forums answers-students belief headlines images",
    ),
    *_semeval(
        "sts2016",
        "sts/2016/test",
        "Agirre et al. 2016",
        "answer-answer headlines plagiarism postediting question-question",
        prefix="STS2016",
    ),
    *_semeval("sts2017", "sts/2017/test", "Cer et al. 2017", "track5.en-en"),
    *_corpus(
        "stsb",
        "the STS Benchmark",
        "Cer et al. 2017",
        "scores CC BY-SA 4.0; texts under their sources' terms, some non-commercial",
        {"train": "sts-train.csv", "dev": "sts-dev.csv", "test": "sts-test.csv"},
        text_cells=(5, 6),
        gold_cell=4,
    ),
    *_corpus(
        "sick",
        "SICK relatedness",
        "Marelli et al. 2014",
        "CC BY-NC-SA 3.0",
        {"train": "SICK_train.txt", "trial": "SICK_trial.txt", "test": "SICK_test_annotated.txt"},
        text_cells=(1, 2),
        gold_cell=3,
        has_header=True,
        scale=Scale(1.0, 5.0),
    ),
    *_corpus(
        "mrpc",
        "the Microsoft Research Paraphrase Corpus",
        "Dolan and Brockett 2005",
        _MICROSOFT,
        {"train": "msr_paraphrase_train.txt", "test": "msr_paraphrase_test.txt"},
        text_cells=(3, 4),
        gold_cell=0,
        has_header=True,
        scale=UNIT_SCALE,
    ),
)

DATA_SETS = {data_set.reference: data_set for data_set in _DECLARED}

WITHHELD = {
    "sts2013/SMT": "is not public: only the Linguistic Data Consortium may distribute it. If you "
    "hold a licence, give the path of your STS.input.SMT.txt, with STS.gs.SMT.txt beside it."
}


def named_sets(reference: str) -> list[DataSet]:
    """Return the set or the sets of the collection that has this name, if any does."""
    return [each for each in DATA_SETS.values() if reference in (each.reference, each.collection)]
