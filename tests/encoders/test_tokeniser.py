import json

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from sts.encoders.files import ModelFiles
from sts.encoders.published import MINILM, MULTILINGUAL_MINILM, NLI_DEBERTA, NLI_MINILM
from sts.encoders.static import static_encoder
from sts.encoders.tokeniser import Tokeniser

SPECIAL = ["[CLS]", "[SEP]", "[MASK]", "[PAD]", "<s>", "</s>", "<mask>", "<pad>"]
TEXT = f"Put {' or '.join(SPECIAL)} in,{''.join(SPECIAL)} here."
ORDINARY = "See [1], <b>SEP</b> and [SEPT] for a > b]."


def test_a_unigram_vocabularys_special_pieces_are_not_matched(tmp_path):
    letters = [(letter, -5.0) for letter in sorted({*TEXT, *ORDINARY, "▁"})]
    pieces = [("<unk>", 0.0), *((text, 0.0) for text in SPECIAL), ("SEPT]", -1.0), *letters]
    library = Tokenizer(models.Unigram(pieces, 0))
    library.pre_tokenizer = pre_tokenizers.Metaspace()
    library.add_special_tokens(SPECIAL)
    library.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config.json").write_text(json.dumps({}))
    tokeniser = Tokeniser(ModelFiles(str(tmp_path)))
    assert tokeniser.encode(TEXT).tokens == list(f" {TEXT}".replace(" ", "▁"))
    assert tokeniser.encode(ORDINARY).ids == library.encode(ORDINARY).ids


@pytest.mark.real
@pytest.mark.parametrize("model", [MINILM, MULTILINGUAL_MINILM, NLI_DEBERTA, NLI_MINILM])
def test_published_models_read_special_tokens_as_text(model):
    files = ModelFiles(model)
    tokeniser, library = Tokeniser(files), Tokenizer.from_file(str(files.path("tokenizer.json")))
    library.no_padding()
    assert not set(tokeniser.encode(TEXT).tokens[1:-1]) & set(SPECIAL)
    ours, theirs = tokeniser.encode(ORDINARY), library.encode(ORDINARY)
    assert (ours.ids, ours.offsets) == (theirs.ids, theirs.offsets)


def test_static_vectors_read_special_tokens_as_text():
    vocabulary = static_encoder("static@1").vocabulary
    assert list(vocabulary.encode(["[SEP]"]).ids) == list(vocabulary.encode(["[ SEP ]"]).ids)
