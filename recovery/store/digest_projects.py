"""An import path that the first release documented. Import `project_key` from `recovery`."""

from recovery import project_key

__all__ = ["project_key"]
