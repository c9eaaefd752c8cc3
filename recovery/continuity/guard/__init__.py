"""Check a proposal or a diff against what stands."""
