"""Zero-shot text-to-triple extraction with pretrained language models.

>>> for triple in t2t.extract("Born in Glasgow, Fisher is a graduate of the London Opera Centre."):
...     print(triple.subject, "|", triple.relation, "|", triple.object)

`t2t.spacy`, `t2t.langchain`, `t2t.ray` and `t2t.spark` are imported by name, and each needs its library.
"""

import sys as _sys

from . import _native
from ._errors import DeviceError, Error, InputError, ModelError, OptionsError
from ._export import to_arrow, to_html, to_networkx, to_pandas
from ._extract import Extractor, extract
from ._native import Triple
from ._options import Options
from ._probe import Answer, Expansion, Prober, Reply, expand, probe
from ._types import Result, Sentence, Span
from ._verify import Finding, Verifier

__version__ = _native.VERSION
__all__ = [
    "Answer",
    "DeviceError",
    "Error",
    "Expansion",
    "Extractor",
    "Finding",
    "InputError",
    "ModelError",
    "Options",
    "OptionsError",
    "Prober",
    "Reply",
    "Result",
    "Sentence",
    "Span",
    "Triple",
    "Verifier",
    "expand",
    "extract",
    "probe",
    "to_arrow",
    "to_html",
    "to_networkx",
    "to_pandas",
]

# PDF and the like are read in a child process. It loads the extension alone, and skips `site`, where anything could
# print into its replies. A frozen program has no interpreter to start, and reads on a thread.
if _sys.executable and not getattr(_sys, "frozen", False):
    _CHILD = "import sys; sys.path[:] = sys.argv[1:]; import _native; _native.serve_reader()"
    _native.set_reader_command(_sys.executable, ["-S", "-c", _CHILD, *__path__])
