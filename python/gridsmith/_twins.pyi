# python/build.rs makes this module.
from typing import Any

from torch import nn

OPEN: int

def build_model(architecture: dict[str, Any]) -> nn.Module: ...
