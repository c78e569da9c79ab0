// This target only defines symbols; see lazy.c.
