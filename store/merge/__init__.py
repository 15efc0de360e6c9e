"""Settling, record by record, the files that git could not merge line by line."""
