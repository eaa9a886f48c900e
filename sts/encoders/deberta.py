"""Speeds up DeBERTa on short texts, without changing its values.

In every layer, transformers projects all 512 relative positions and copies them for each text. A
batch of n tokens a text can use only the 2n nearest.
"""

from types import MethodType
from typing import Any


def with_near_positions(model: Any) -> Any:
    """Return the model, in which attention like that of DeBERTa-v3 now skips the far positions."""
    for layer in model.modules():
        if getattr(layer, "share_att_key", False) and {*layer.pos_att_type} == {"c2p", "p2c"}:
            layer.disentangled_attention_bias = MethodType(_position_scores, layer)
    return model


def _position_scores(
    layer: Any, queries: Any, keys: Any, distances: Any, positions: Any, scale_factor: int
) -> Any:
    """Return what relative positions add to attention, by text and head, query and key."""
    import torch

    heads, width, centre = layer.num_attention_heads, layer.attention_head_size, layer.pos_ebd_size
    length, scale = queries.size(1), (width * scale_factor) ** -0.5
    rows = (distances + centre).clamp(0, 2 * centre - 1)
    first, end = rows.min(), rows.max() + 1

    def projected(projection: Any, chosen: Any) -> Any:
        return (projection(chosen[None]) * scale).view(-1, heads, width).permute(1, 2, 0)

    def against(content: Any, projection: Any, chosen: Any) -> Any:
        if torch.jit.is_tracing():  # A graph's weights are fixed, so it projects only once.
            near = projected(projection, positions)[..., first:end]
        else:
            near = projected(projection, positions[first:end])
        scores = (content.view(-1, heads, length, width) @ near).flatten(0, 1)
        return scores.gather(2, (chosen - first).expand(scores.size(0), -1, -1))

    of_queries = against(queries, layer.key_proj, rows)
    return of_queries + against(keys, layer.query_proj, rows.transpose(1, 2)).transpose(1, 2)
