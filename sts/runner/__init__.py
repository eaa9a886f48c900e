"""From a spec to a record. Every command that trains or evaluates goes through `run`."""

from sts.runner.execute import feature_tables, run
from sts.runner.record import RunRecord
from sts.runner.spec import RunSpec

__all__ = ["RunRecord", "RunSpec", "feature_tables", "run"]
