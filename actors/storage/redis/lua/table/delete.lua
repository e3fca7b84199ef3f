#!lua flags=allow-oom
-- A commit that only deletes, which a full Redis must still take.
return commit()
