"""An import path that the first release documented. Import these names from `recovery`."""

from recovery.stages.model.stage import ConnectedAgent, ModelStage, Plan, default_budget

__all__ = ["ConnectedAgent", "ModelStage", "Plan", "default_budget"]
