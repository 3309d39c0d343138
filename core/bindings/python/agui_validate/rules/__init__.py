"""The rules. The catalog of them is in `catalog`."""
