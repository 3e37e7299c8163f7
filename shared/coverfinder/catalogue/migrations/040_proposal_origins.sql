-- How sure a sighting's proposal is, and where it came from.
ALTER TABLE sightings ADD COLUMN sureness REAL NOT NULL DEFAULT 0;
ALTER TABLE sightings ADD COLUMN year INTEGER;
ALTER TABLE sightings ADD COLUMN origin TEXT NOT NULL DEFAULT 'read' CHECK (origin IN ('read', 'reference'));
ALTER TABLE sightings ADD COLUMN searched INTEGER NOT NULL DEFAULT 0;  -- Open Library has been asked about its text
