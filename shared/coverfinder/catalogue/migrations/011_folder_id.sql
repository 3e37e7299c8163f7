-- `id` goes wherever the books go. A restore sets this to the id of the folder that it fills; NULL means `id`.
ALTER TABLE library ADD COLUMN folder_id TEXT;
