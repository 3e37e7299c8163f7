ALTER TABLE sightings ADD COLUMN judged INTEGER NOT NULL DEFAULT 0;  -- mending has looked at it
CREATE INDEX sightings_to_judge ON sightings (spot_id) WHERE NOT judged;

CREATE INDEX editions_unchecked ON editions (id) WHERE json_extract(origins, '$.title') IS 'read';
CREATE INDEX editions_found_by_scan ON editions (id) WHERE found_by_scan;

-- The catalogue's revision and the reference that open doubts and unchecked records were last compared with.
CREATE TABLE mending_mark (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    revision TEXT NOT NULL,
    reference TEXT NOT NULL
);

-- What each record has been mended to. The history does not follow this, so what a person undoes is not done again.
CREATE TABLE mendings (
    edition_id INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (edition_id, outcome)
);

-- Books that look like duplicates, and that a person has said are not.
CREATE TABLE distinct_books (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edition_id INTEGER NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    other_id INTEGER NOT NULL REFERENCES editions (id) ON DELETE CASCADE
);
CREATE INDEX distinct_books_by_edition ON distinct_books (edition_id);
CREATE INDEX distinct_books_by_other ON distinct_books (other_id);
