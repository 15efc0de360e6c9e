"""Sending this clone's ledger to others, and taking theirs in."""
