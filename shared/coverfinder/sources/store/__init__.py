"""The SQL of sources, crawls and lookups."""
