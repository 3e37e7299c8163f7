"""Better evidence mends the records that were only ever read from a photo, and settles open doubts."""
