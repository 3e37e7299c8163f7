-- The data folder holds the same id in a file, so that another library's catalogue is noticed.
CREATE TABLE library (id TEXT NOT NULL);
INSERT INTO library VALUES (lower(hex(randomblob(16))));
