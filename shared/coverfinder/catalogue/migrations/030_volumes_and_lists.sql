ALTER TABLE editions ADD COLUMN volume TEXT;
ALTER TABLE former_names ADD COLUMN volume TEXT;

CREATE TRIGGER edition_volume_edited AFTER UPDATE OF volume, series ON editions
WHEN new.volume IS NOT old.volume OR (new.volume IS NOT NULL AND new.series IS NOT old.series) BEGIN
    INSERT INTO changes (edition_id) VALUES (new.id);
END;

-- What a list said of a book in columns that have no field. A merged book has several rows.
CREATE TABLE kept_cells (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edition_id INTEGER NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    copy_id INTEGER REFERENCES copies (id) ON DELETE SET NULL,  -- where the book's copies differ
    cells TEXT NOT NULL CHECK (json_type(cells) = 'object')  -- by heading
);
CREATE INDEX kept_cells_by_edition ON kept_cells (edition_id);
CREATE INDEX kept_cells_by_copy ON kept_cells (copy_id) WHERE copy_id IS NOT NULL;

-- Each row that was ever imported, so that a list that comes again undoes nothing that was done since.
CREATE TABLE listed_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name_key INTEGER NOT NULL,  -- a hash of what the row calls its book
    variant INTEGER NOT NULL,  -- and of what else it says
    edition_id INTEGER REFERENCES editions (id) ON DELETE SET NULL,
    copies INTEGER NOT NULL,
    whereabouts TEXT CHECK (json_type(whereabouts) = 'array')  -- the places and loans that it has given
);
CREATE INDEX listed_rows_by_name ON listed_rows (name_key);
CREATE INDEX listed_rows_by_edition ON listed_rows (edition_id);
