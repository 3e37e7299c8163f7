"""Fitting the heads with CTC (Graves et al., 2006), and the network that chooses among them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from coverfinder.books.scripts import RIGHT_TO_LEFT, other_order
from coverfinder.recognition.reading.letters import BLANK
from coverfinder.recognition.reading.scripts.heads import CASES, JAMO, SYLLABLE, jamo_of
from training.scripts import texts
from training.scripts.lines import DrawnLine
from training.scripts.network import INPUTS, HeadNetwork, ScriptNetwork

_BATCH_LINES = 64
_RATE, _PLAIN_RATE, _DECAY = 0.006, 0.004, 0.1
_DROPPED = 0.1  # of a line's inputs, the same ones in each column
_CHOOSER_WIDTH = 64
_PARTS = 2 + len(JAMO)  # a letter, its case and its jamo

Loss = Callable[[Tensor, Tensor, np.ndarray], Tensor]  # of the outputs, the lengths and the indices of a batch


def fit_head(script: str, lines: Sequence[DrawnLine], width: int, epochs: int, seed: int) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    own = chr(SYLLABLE) if script == "hangul" else texts.LETTERS[script]
    alphabet = [chr(BLANK), *texts.COMMON, *own]
    sizes = [len(alphabet), CASES, *(JAMO if script == "hangul" else ())]
    targets = [_target(line.text, script, alphabet, sum(sizes)) for line in lines]
    network = HeadNetwork(_sample(lines), width, sum(sizes))
    network.last.bias.data[0] = 4.0  # most columns are blank

    def loss(logits: Tensor, lengths: Tensor, batch: np.ndarray) -> Tensor:
        parts = torch.cat([*(part.log_softmax(2) for part in logits.split(sizes, 2)), logits[..., :1] * 0], 2)
        outputs = pad_sequence([targets[i][0] for i in batch], batch_first=True)
        labels = [targets[i][1] for i in batch]
        scores = parts @ functional.one_hot(outputs, parts.shape[2]).sum(2).float().transpose(1, 2)
        return _ctc(scores, lengths, labels)

    _fit(network, lines, loss, epochs, seed)
    weights = network.exported() | {"alphabet": np.array(list(map(ord, alphabet)), np.int32)}
    return weights | texts.syllable_biases() if script == "hangul" else weights


def fit_chooser(lines: Mapping[int, Sequence[DrawnLine]], epochs: int, seed: int) -> dict[str, np.ndarray]:
    """`lines` are by the number of their script."""
    torch.manual_seed(seed)
    every = [line for some in lines.values() for line in some]
    scripts = torch.tensor([script for script, some in lines.items() for _ in some])
    network = ScriptNetwork(_sample(every), _CHOOSER_WIDTH, len(lines))
    _fit(network, every, lambda logits, _, batch: functional.cross_entropy(logits, scripts[batch]), epochs, seed)
    return network.exported()


def _sample(lines: Sequence[DrawnLine]) -> np.ndarray:
    return np.vstack([line.columns for line in lines[:: len(lines) // 500 + 1]])


def _target(text: str, script: str, alphabet: Sequence[str], unused: int) -> tuple[Tensor, Tensor]:
    """The outputs that make up the blank and each distinct letter, and the text as indices among those."""
    if script in RIGHT_TO_LEFT:
        text = "".join(text[index] for index in other_order(text))
    text = text.replace("ς", "σ")
    distinct = [chr(BLANK), *dict.fromkeys(text)]
    outputs = np.full((len(distinct), _PARTS), unused)
    for row, letter in zip(outputs, distinct, strict=True):
        if ord(letter) >= SYLLABLE:
            row[0] = alphabet.index(chr(SYLLABLE))
            row[2:] = np.cumsum([len(alphabet) + CASES, *JAMO[:-1]]) + jamo_of(np.array(ord(letter)))
        elif letter.lower() in alphabet:
            row[0] = alphabet.index(letter.lower())
            row[1] = len(alphabet) + letter.isupper() if letter.lower() != letter.upper() else unused
        else:
            row[0] = 0  # an accent on a Latin word: nothing is asked for
    return torch.from_numpy(outputs), torch.tensor([distinct.index(letter) for letter in text], dtype=torch.long)


def _ctc(scores: Tensor, lengths: Tensor, labels: Sequence[Tensor]) -> Tensor:
    """`scores` are (lines, columns, letters) log-probabilities of only the letters that each line has.

    PyTorch's gradient assumes that they sum to one, and so has their exponential added, which is taken off again here.
    """
    counts = torch.tensor(list(map(len, labels)))
    losses = functional.ctc_loss(scores.transpose(0, 1), torch.cat(list(labels)), lengths, counts, 0, "none", True)
    counted = (torch.arange(scores.shape[1]) < lengths[:, None]) & (losses > 0)[:, None]
    excess = (scores.exp().sum(2) * counted).sum()
    return (losses.sum() - excess + excess.detach()) / counts.sum().clamp(min=1)


def _fit(network: HeadNetwork | ScriptNetwork, lines: Sequence[DrawnLine], loss: Loss, epochs: int, seed: int) -> None:
    """With Muon (Jordan et al., 2024) for the hidden layers. A batch holds lines of about one length."""
    hidden = {name: one for name, one in network.named_parameters() if one.ndim == 2 and "last" not in name}
    rest = [one for name, one in network.named_parameters() if name not in hidden]
    optimisers = [
        torch.optim.Muon(hidden.values(), _RATE, _DECAY, 0.9, ns_steps=3, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, _PLAIN_RATE, weight_decay=0.01),
    ]
    batches = len(lines) // _BATCH_LINES
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(one, lambda step: min((step + 1) / 30, 1.02 - step / (epochs * batches)))
        for one in optimisers
    ]
    random, lengths = np.random.default_rng(seed), np.array([len(line.columns) for line in lines])
    inputs = [network.standardised(torch.from_numpy(line.columns)) for line in lines]
    for epoch in range(epochs):
        by_length = np.array_split(np.argsort(lengths * random.uniform(0.93, 1.07, len(lines))), batches)
        total = 0.0
        for batch in map(by_length.__getitem__, random.permutation(batches)):
            columns = pad_sequence([inputs[i] for i in batch], batch_first=True)
            columns *= ((torch.rand(len(batch), 1, INPUTS) > _DROPPED) / (1 - _DROPPED)).bfloat16()
            own_lengths = torch.from_numpy(lengths[batch])
            mask = (torch.arange(columns.shape[1]) < own_lengths[:, None])[..., None].bfloat16()
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(columns, mask)
            (cost := loss(outputs.float(), own_lengths, batch)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            total += cost.item()
        print(f"pass {epoch + 1} of {epochs}: loss {total / batches:.3f}", flush=True)
