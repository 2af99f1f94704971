"""Any number of groups, from noisy judgements that two items are the same or different."""
