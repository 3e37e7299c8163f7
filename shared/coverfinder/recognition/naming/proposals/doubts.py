"""What else each letter of a line may have been, from the reader's probabilities."""

import numpy as np

from coverfinder.recognition.naming.proposals.tokens import CERTAIN, Doubt
from coverfinder.recognition.reading.lettering import Line
from coverfinder.recognition.reading.letters import BLANK

_LEAST_ODDS = 1e-4


def doubts_of(line: Line) -> list[tuple[Doubt, ...]]:
    """For each word, a doubt a letter; none where the probabilities were not kept."""
    if line.lattice is None:
        return [()] * len(line.words)
    codes, probabilities = line.lattice.codes, line.lattice.probabilities
    best = codes[:, 0]
    odds = probabilities / probabilities[:, :1]
    starts = np.flatnonzero((np.diff(best, prepend=-1) != 0) & (best != BLANK))
    letters = np.searchsorted(starts, np.arange(len(best)), "right") - 1  # the latest, at each column
    widths = np.bincount(letters[best != BLANK])
    doubts = [CERTAIN] * (len(starts) + 1)

    def note(letter: int, instead: bool, rival: str, cost: float) -> None:
        if doubts[letter] is CERTAIN:
            doubts[letter] = Doubt({}, {})
        costs = doubts[letter].instead if instead else doubts[letter].before
        costs[rival] = min(cost, costs.get(rival, cost))

    for column, rank in np.argwhere(odds[:, 1:] > _LEAST_ODDS).tolist():
        code, cost = int(codes[column, rank + 1]), -float(np.log10(odds[column, rank + 1]))
        rival, letter = chr(code).lower() if code != BLANK else "", int(letters[column])
        if best[column] != BLANK and widths[letter] == 1:
            note(letter, True, rival, cost)
        elif rival and code not in best[max(column - 1, 0) : column + 2]:  # else it only widens its neighbour
            note(letter + 1, False, rival, cost)
    text, found, end = "".join(map(chr, best[starts])), [], 0
    for word in line.words:
        start = text.find(word.text, end)
        end = end if start < 0 else start + len(word.text)
        found.append(() if start < 0 else tuple(doubts[start:end]))
    return found
