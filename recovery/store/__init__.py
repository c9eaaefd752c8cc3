"""The truth: records, the activity log, tombstones and archives. Nothing here is derived."""
