"""The library's catalog of rules, as CATALOG and, by ID, as RULES."""
import json
from dataclasses import dataclass

from .._library import library, take_string
from ..types import from_json


@dataclass(frozen=True)
class RuleDefinition:
    id: str
    severity: str
    """The highest that it has in the profile `since`."""
    title: str
    category: str
    spec_url: str
    since: str
    """The first profile in which it applies: "0.x" or "1.0"."""
    checked_in: str
    """Is "transport" if it needs a response's head, framing or timing, and otherwise "core"."""
    requirement: str
    symptom: str
    """What the user of the app sees."""
    fix: str
    is_symptom: bool
    """It names legal traffic that breaks the chat."""
    feature: str | None = None
    requires_feature: bool = False
    """It applies only if `feature` was declared."""
    spec_quote: str | None = None
    spec_question: str | None = None
    """Both are ag-ui-validate's, and always None here."""


@dataclass(frozen=True)
class Catalog:
    catalog_version: str
    spec: str
    rules: tuple[RuleDefinition, ...]


def _load() -> Catalog:
    members = json.loads(take_string(library.agui_catalog_render()))
    rules = tuple(from_json(RuleDefinition, rule) for rule in members["rules"])
    return from_json(Catalog, members | {"rules": rules})


CATALOG: Catalog = _load()
RULES: dict[str, RuleDefinition] = {rule.id: rule for rule in CATALOG.rules}
