"""Whether the ledger can be trusted."""

from decisis.headless.server.binding import Reads, Reply


class Integrity(Reads):
    def validate(self) -> Reply:
        """Check the ledger's hash chain, anchors and snapshots, and name the first event that was tampered with."""
        from decisis.insight.integrity.pulled import with_pulled
        from decisis.insight.integrity.validate import validate

        store = self._binding.store()
        found = with_pulled(store, validate(store))
        return {**found, "breaks": found["breaks"][:5]}

    def sentinel(self) -> Reply:
        """Run the ledger's consistency rules."""
        from decisis.insight.integrity.sentinel import sentinel

        return sentinel(self._binding.store())
