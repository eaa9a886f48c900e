"""A report is one self-contained HTML page about runs and ablations, with its tables as files."""

from sts.analysis.report.build import build_report
from sts.analysis.report.page import Report

__all__ = ["Report", "build_report"]
