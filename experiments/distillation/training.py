"""Fits a small network to a teacher's scores."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from sts.arrays import Floats, Ints

log = logging.getLogger("sts.experiments")

_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.05
_WARM_UP_SHARE = 0.05


def fit(
    network: nn.Module,
    scores: Callable[[Ints], Tensor],
    epochs: Sequence[Sequence[Ints]],
    targets: Floats,
) -> None:
    """Train a network, and leave it ready to score.

    Args:
        network: The network.
        scores: Gives its scores of the pairs with these numbers.
        epochs: For each epoch, the numbers in each batch.
        targets: The score that each pair should get.
    """
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY)
    steps = sum(map(len, epochs))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, steps, pct_start=_WARM_UP_SHARE, anneal_strategy="linear"
    )
    for epoch, batches in enumerate(epochs, start=1):
        losses = []
        for rows in batches:
            loss = (scores(rows) - torch.tensor(targets[rows], dtype=torch.float32)).square().mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        log.info("Epoch %d has a mean squared error of %.5f.", epoch, np.mean(losses))
    network.eval()
