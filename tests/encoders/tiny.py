"""Builds tiny pretrained models with random weights, in the forms in which people publish them."""

import json
import warnings

WORDS = [
    "query",
    ":",
    "the",
    "a",
    "cat",
    "dog",
    "sleeps",
    "barks",
    "on",
    "sofa",
    "rain",
    "falls",
    "loudly",
]
TEXTS = ["the cat sleeps on a sofa", "a dog barks", "rain", "the dog barks loudly"]
INPUTS = ["input_ids", "attention_mask"]
DEBERTA = {
    "relative_attention": True,
    "share_att_key": True,
    "position_buckets": 8,
    "pos_att_type": ["p2c", "c2p"],
    "pooler_hidden_size": 16,
    "position_biased_input": False,
}


def write(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(json.dumps(content))


def save_model(folder, kind="bert", head="AutoModel", seed=0, **settings):
    """Saves safetensors weights and a tokeniser, and returns the torch model."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {word: n for n, word in enumerate(["[CLS]", "[PAD]", "[SEP]", "[UNK]", *WORDS])}
    tokeniser = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokeniser.pre_tokenizer = pre_tokenizers.Whitespace()
    tokeniser.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "pad", "sep", "unk")}
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokeniser,
        model_input_names=[*INPUTS, "token_type_ids"][: 3 if kind == "bert" else 2],
        **special,
    ).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "intermediate_size": 16}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(vocabulary), pad_token_id=1, **sizes, **heads, **settings
    )
    torch.manual_seed(seed)
    model = getattr(transformers, head).from_config(config).eval()
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    model.save_pretrained(folder)
    return model


def save_tunable(folder, architecture):
    """Saves a model that can learn a little: a BERT for `bi`, and a DeBERTa for `cross`."""
    if architecture == "bi":
        model = save_model(folder)
    else:
        model = save_model(folder, "deberta-v2", "AutoModelForSequenceClassification", **DEBERTA)
    for name, weights in model.named_parameters():
        # Small random ones would leave little of a text after three layers.
        weights.data += name.endswith("LayerNorm.weight")
    model.save_pretrained(folder)


def add_modules(folder, pooling, **settings):
    """Adds the files of sentence-transformers."""
    modules = [
        {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for n, (kind, path) in enumerate({"Transformer": "", "Pooling": "1_Pooling"}.items())
    ]
    write(folder, "modules.json", modules)
    write(folder, "1_Pooling/config.json", {"word_embedding_dimension": 16, **pooling})
    write(folder, "sentence_bert_config.json", {"max_seq_length": 32})
    write(folder, "config_sentence_transformers.json", settings)


def export(model, path, inputs=INPUTS, dtype="int64", dynamic=True):
    import torch

    class Named(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, *values):
            return self.model(**dict(zip(inputs, values, strict=True))).last_hidden_state

    path.parent.mkdir(exist_ok=True)
    example = [torch.tensor([[1, 1, 1], [1, 1, 0]], dtype=getattr(torch, dtype)) for _ in inputs]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Named().eval(),
            tuple(example),
            path,
            input_names=inputs,
            output_names=["last_hidden_state"],
            dynamic_axes={name: {0: "batch", 1: "token"} for name in inputs if dynamic},
            dynamo=False,
        )


def set_weights_apart(path, location):
    import onnx

    model = onnx.load(path)
    onnx.save(model, path, save_as_external_data=True, location=location, size_threshold=0)


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
