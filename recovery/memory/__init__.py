"""What the store knows: its database, the one way to write to it, and what stands for a project."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach(__name__, ["ledger", "logbook"])  # for `recovery.ledger` and `recovery.logbook`
