"""Validates AG-UI event streams, with the same core as agui-proxy."""
from ._library import library
from .files import validate_file
from .pytest_plugin import (assert_valid_agui, assert_valid_agui_endpoint, validate_agui,
                            validate_agui_endpoint)
from .rules.catalog import CATALOG, RULES, RuleDefinition
from .transport import TransportError
from .types import Diagnostic, Report, SkippedRule, Summary, ValidatorOptions
from .validator import Validator, create_validator

__version__: str = library.agui_version().decode()

__all__ = [
    "CATALOG", "RULES", "Diagnostic", "Report", "RuleDefinition", "SkippedRule", "Summary",
    "TransportError", "Validator", "ValidatorOptions", "assert_valid_agui",
    "assert_valid_agui_endpoint", "create_validator", "validate_agui", "validate_agui_endpoint",
    "validate_file",
]
