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
    heads, width, centre = layer.num_attention_heads, layer.attention_head_size, layer.pos_ebd_size
    length = queries.size(1)
    rows = (distances[0] + centre).clamp(0, 2 * centre - 1)
    first = rows.min()
    near = positions[first : rows.max() + 1]
    scale = (width * scale_factor) ** -0.5

    def against(content: Any, projection: Any, chosen: Any) -> Any:
        projected = (projection(near) * scale).view(-1, heads, width).permute(1, 2, 0)
        scores = (content.view(-1, heads, length, width) @ projected).flatten(2)
        starts = chosen.new_ones(length).cumsum(0) - 1
        places = starts[:, None] * near.size(0) + chosen - first
        return scores.index_select(2, places.flatten()).view(-1, length, length)

    of_queries = against(queries, layer.key_proj, rows)
    return of_queries + against(keys, layer.query_proj, rows.T).transpose(1, 2)
