"""The first release's manual imported `Variable` from here, so that import keeps working."""

from reportgen.core.variables import Variable

__all__ = ["Variable"]
