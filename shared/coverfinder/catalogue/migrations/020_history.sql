-- One entry for each action of a person.
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    actor_id TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    kind TEXT NOT NULL,
    what TEXT NOT NULL,
    job TEXT,  -- a job that is run again continues its entry
    scan_id INTEGER,  -- the scan that it added to, or whose question it answered
    done_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    finished INTEGER NOT NULL DEFAULT 0,
    turn INTEGER NOT NULL DEFAULT 0,  -- how often it has been undone or redone, so odd while it is undone
    turned_by TEXT,  -- the name of whoever did that last
    turned_at_step INTEGER NOT NULL DEFAULT 0  -- orders the undos
);
CREATE INDEX history_by_actor ON history (actor_id);
CREATE INDEX history_by_scan ON history (scan_id) WHERE scan_id IS NOT NULL;

-- What each entry, and each undo and redo of it, did to the rows of the other tables. Steps are never changed.
-- A file is kept for as long as a step names its digest.
CREATE TABLE history_steps (
    id INTEGER PRIMARY KEY,
    entry_id INTEGER NOT NULL,  -- no foreign key: an expired entry's later steps still tell what happened to a row
    turn INTEGER NOT NULL,
    table_name TEXT NOT NULL,
    row_key NOT NULL,  -- the primary key; a JSON array if it has several columns
    verb TEXT NOT NULL,  -- insert, update, delete, or rely: the entry counts on a row that it did not change
    column_name TEXT,  -- of an update
    old,  -- the column's value; of a deletion, the row as a JSON object
    new
);
CREATE INDEX history_steps_by_entry ON history_steps (entry_id, turn);
CREATE INDEX history_deletions ON history_steps (table_name, row_key) WHERE verb = 'delete';

DROP TABLE review_steps;
DROP TABLE review_actions;

-- Every answer changes this, so that undoing an older one is seen to conflict with it.
ALTER TABLE spots ADD COLUMN answered_in INTEGER;  -- an entry of the history

-- A rowid may be given out again, or change in a copy; the history needs an id that does neither.
CREATE TABLE numbered_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edition_id INTEGER NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    title TEXT NOT NULL,
    authors TEXT NOT NULL CHECK (json_type(authors) = 'array'),
    isbn TEXT,
    series TEXT,
    title_order TEXT NOT NULL
);
INSERT INTO numbered_names (edition_id, title, authors, isbn, series, title_order)
SELECT edition_id, title, authors, isbn, series, title_order FROM former_names ORDER BY rowid;
DROP TABLE former_names;
ALTER TABLE numbered_names RENAME TO former_names;
CREATE INDEX former_names_by_edition ON former_names (edition_id);
CREATE INDEX former_names_by_title ON former_names (title_order);
CREATE INDEX former_names_by_isbn ON former_names (isbn);

-- So that a photo which was sent to a place by name follows it.
CREATE TABLE former_place_names (
    key TEXT PRIMARY KEY,
    place_id INTEGER NOT NULL,
    renamed_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
);
CREATE TRIGGER place_renamed AFTER UPDATE OF key ON places WHEN old.key <> new.key BEGIN
    DELETE FROM former_place_names WHERE key = old.key;
    INSERT INTO former_place_names (key, place_id) VALUES (old.key, new.id);
END;
