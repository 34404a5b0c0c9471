"""The experiments of the dictionary paper, on any labelled titles."""

from enelink.experiments.report import to_html
from enelink.experiments.results import Results
from enelink.experiments.study import Study, run

__all__ = ["Results", "Study", "run", "to_html"]
