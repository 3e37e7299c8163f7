"""One entry for each action of a person: who, what, and the rows that it changed, from which it can be reversed."""
