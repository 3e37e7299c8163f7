"""Fitting the tagger."""

import random
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from coverfinder.recognition.naming.proposals.features import ENDINGS, describe
from coverfinder.recognition.naming.proposals.lexicon import Lexicon
from coverfinder.recognition.naming.proposals.tagger import LAYERS
from coverfinder.recognition.naming.proposals.tokens import Role, stem
from training.proposals.library import Example

_ENDING_SIZE, _ENTRY_SIZE, _STATE_SIZE = 12, 96, 64
_BATCH = 64
_EPOCHS = 5
_LEARNING_RATE = 6e-3
_ENDINGS_HIDDEN = 0.25  # so that it does not lean on the patterns' own words
_DROPOUT = 0.1
_NO_ROLE = -100

Batch = tuple[torch.Tensor, ...]


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.endings = nn.Embedding(ENDINGS, _ENDING_SIZE, padding_idx=0)
        self.entry = nn.Linear(features + _ENDING_SIZE, _ENTRY_SIZE)
        self.lstm = nn.LSTM(_ENTRY_SIZE, _STATE_SIZE, LAYERS, batch_first=True, bidirectional=True)
        self.roles = nn.Linear(2 * _STATE_SIZE, len(Role))
        self.whole = nn.Linear(2 * _STATE_SIZE, 1)
        self.endings.weight.data *= 0.1

    def forward(self, features: torch.Tensor, endings: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        entered = self.entry(torch.cat([features, self.endings(endings)], dim=2)).relu()
        states = self.lstm(nn.functional.dropout(entered, _DROPOUT, self.training))[0]
        return self.roles(states), self.whole(states.amax(dim=1))[:, 0]


def batches_of(examples: Iterable[Example], words: Lexicon, rng: random.Random) -> list[Batch]:
    """The examples of a batch are of one length, so nothing is padded."""
    by_length: dict[int, list[tuple]] = {}
    for example in examples:
        if tokens := example.lettering.tokens:
            scores = words.language_scores(words.rows([stem(token.text) for token in tokens]))
            features, endings = describe(example.lettering, words, scores)
            roles = [_NO_ROLE if role is None else int(role) for role in example.roles]
            by_length.setdefault(len(tokens), []).append((features.astype(np.float16), endings, roles, example.whole))
    batches = []
    for alike in by_length.values():
        rng.shuffle(alike)
        for start in range(0, len(alike), _BATCH):
            batches.append(
                tuple(torch.tensor(np.array(part)) for part in zip(*alike[start : start + _BATCH], strict=True))
            )
    return batches


def fit_tagger(batches: list[Batch], path: Path, rng: random.Random, report: Callable[[str], None]) -> None:
    torch.manual_seed(rng.getrandbits(32))
    torch.set_num_threads(1)  # more would change the sums from run to run
    network = Network(batches[0][0].shape[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, _EPOCHS * len(batches), pct_start=0.1)
    for epoch in range(1, _EPOCHS + 1):
        right = tokens = 0
        for features, endings, roles, whole in rng.sample(batches, len(batches)):
            scores, wholeness = network(features.float(), endings * (torch.rand(endings.shape) > _ENDINGS_HIDDEN))
            loss = nn.functional.cross_entropy(scores.transpose(1, 2), roles, reduction="sum", label_smoothing=0.01)
            loss += nn.functional.binary_cross_entropy_with_logits(wholeness, whole.float(), reduction="sum")
            optimiser.zero_grad()
            (loss / _BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            schedule.step()
            right, tokens = right + int((scores.argmax(dim=2) == roles).sum()), tokens + int((roles >= 0).sum())
        report(f"epoch {epoch}: {right / tokens:.1%} of {tokens:,} roles right")
    np.savez_compressed(path, **{name: array.half().numpy() for name, array in network.state_dict().items()})
