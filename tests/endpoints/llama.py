"""A real llama.cpp server on loopback, with a small instruction-tuned model."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.servers import answers, free_port, serving

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def llama_server(folder, key):
    """Yield the URL of a server that gives both chat completions and embeddings."""
    if not shutil.which("llama-server"):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs llama.cpp's llama-server on the PATH")
    weights, port = folder / "model.gguf", free_port()
    write_gguf(weights)
    command = ["llama-server", "--model", weights, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--embeddings", "--pooling", "mean", "--api-key", key]
    # Its threads spin as they wait for each other, which is slow on a busy machine.
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "512"]
    try:
        with serving(command, folder / "log", lambda: answers(port, "/health")):
            yield f"http://127.0.0.1:{port}/v1"
    finally:
        weights.unlink()


def write_gguf(path):
    """Convert the model to llama.cpp's format, in 8 bits."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config, tokenizer, chat = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, special = tokenizer["model"]["vocab"], tokenizer["added_tokens"]
    types = [gguf.TokenType.NORMAL] * len(vocabulary)
    for each in special:
        types[each["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(types)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(source / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring values, and transformers the two halves of a head.
            halves = values.reshape(count, 2, -1, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        own_name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(own_name, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
