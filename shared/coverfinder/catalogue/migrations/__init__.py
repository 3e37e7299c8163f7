"""The steps that make the catalogue's schema, and the runner that applies them.

A step is a file here: `NNN_what.sql`, or `NNN_what.py` with `migrate(catalogue)`. Once released it never changes.
Foreign keys are off while it runs, so nothing cascades. A Python step writes its own SQL, since the catalogue's
functions expect the later steps too.
"""
