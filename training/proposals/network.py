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
_EPOCHS = 4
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
        self.span = nn.Linear(2 * _STATE_SIZE, 3)
        self.face = nn.Linear(2 * _STATE_SIZE, 2)
        self.endings.weight.data *= 0.1

    def forward(self, features: torch.Tensor, endings: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Scores for each token's roles, for each span as the title and then for none, and for its being whole."""
        entered = self.entry(torch.cat([features, self.endings(endings)], dim=2)).relu()
        states = self.lstm(nn.functional.dropout(entered, _DROPOUT, self.training))[0]
        first, last, inside = self.span(states).unbind(dim=2)
        whole, untitled = self.face(states.amax(dim=1)).unbind(dim=1)
        sums = inside.cumsum(dim=1)
        spans = (first + inside - sums)[:, :, None] + (last + sums)[:, None, :]
        spans = spans.masked_fill(torch.ones_like(spans[0]).tril(-1).bool(), -1e4)
        return self.roles(states), torch.cat([spans.flatten(1), untitled[:, None]], dim=1), whole


def batches_of(examples: Iterable[Example], words: Lexicon, rng: random.Random) -> list[Batch]:
    """The examples of a batch are of one length, so nothing is padded."""
    by_length: dict[int, list[tuple]] = {}
    for example in examples:
        if tokens := example.lettering.tokens:
            scores = words.language_scores(words.rows([stem(token.text) for token in tokens]))
            features, endings = describe(example.lettering, words, scores)
            roles = [_NO_ROLE if role is None else int(role) for role in example.roles]
            answers = (roles, _title_span(example), example.whole)
            by_length.setdefault(len(tokens), []).append((features.astype(np.float16), endings, *answers))
    batches = []
    for alike in by_length.values():
        rng.shuffle(alike)
        for start in range(0, len(alike), _BATCH):
            batches.append(
                tuple(torch.tensor(np.array(part)) for part in zip(*alike[start : start + _BATCH], strict=True))
            )
    return batches


def _title_span(example: Example) -> int:
    """Its place among the scores of `Network.forward`."""
    count, title = len(example.roles), [i for i, role in enumerate(example.roles) if role == Role.TITLE]
    return _NO_ROLE if None in example.roles else title[0] * count + title[-1] if title else count * count


def fit_tagger(batches: list[Batch], path: Path, rng: random.Random, report: Callable[[str], None]) -> None:
    torch.manual_seed(rng.getrandbits(32))
    torch.set_num_threads(1)  # more would change the sums from run to run
    network = Network(batches[0][0].shape[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, _EPOCHS * len(batches), pct_start=0.1)
    for epoch in range(1, _EPOCHS + 1):
        right = tokens = 0
        for features, endings, roles, span, whole in rng.sample(batches, len(batches)):
            shown = endings * (torch.rand(endings.shape) > _ENDINGS_HIDDEN)
            scores, spans, wholeness = network(features.float(), shown)
            loss = nn.functional.cross_entropy(scores.transpose(1, 2), roles, reduction="sum", label_smoothing=0.01)
            loss += nn.functional.binary_cross_entropy_with_logits(wholeness, whole.float(), reduction="sum")
            loss += nn.functional.cross_entropy(spans, span, reduction="sum")
            optimiser.zero_grad()
            (loss / _BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            schedule.step()
            right, tokens = right + int((scores.argmax(dim=2) == roles).sum()), tokens + int((roles >= 0).sum())
        report(f"epoch {epoch}: {right / tokens:.1%} of {tokens:,} roles right")
    np.savez_compressed(path, **{name: array.half().numpy() for name, array in network.state_dict().items()})
