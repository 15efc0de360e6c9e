"""The whole memory as one file, for `decisis export FILE` and `decisis import FILE`."""
