# What happens to an edit that breaks a policy: off, warn, ask or block.
schema_version: 1
defaults:
  do_not_revert: block
  anti_regression: block
  blast_radius: block
# A mode for one decision, by its id.
overrides: {}
