"""A proposal for a reading of which only the text was kept. Imports nothing heavier than NumPy."""

from coverfinder.recognition.naming.proposals.proposing import Proposal, propose_all
from coverfinder.recognition.naming.proposals.tokens import Lettering


def propose_from_text(text: str) -> Proposal:
    return propose_all([Lettering.of_text(text)])[0]
