"""Turns a spec into a record. Every command that trains or evaluates goes through `run`."""

from sts.runner.execute import check_run, feature_tables, run
from sts.runner.record import RunRecord
from sts.runner.spec import RunSpec

__all__ = ["RunRecord", "RunSpec", "check_run", "feature_tables", "run"]
