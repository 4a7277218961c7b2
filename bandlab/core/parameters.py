"""An estimator's parameters are declared and described once, by the class that introduces them."""

import inspect
import re
from dataclasses import dataclass, field
from typing import dataclass_transform

_HEADING = "Parameters\n----------\n"
_SECTION = re.compile(rf"\n\n{_HEADING}(.*?)(?=\n\n|\Z)", re.DOTALL)


def documented_parameters(kind: type) -> dict[tuple[str, ...], str]:
    """Each entry under Parameters in a class's docstring and its bases', by the names it covers."""
    entries = {}
    for each in reversed(kind.__mro__):
        if section := _SECTION.search(inspect.cleandoc(each.__doc__ or "")):
            for entry in re.split(r"\n(?=\S)", section[1]):
                entries[tuple(entry.partition(" : ")[0].split(", "))] = entry
    return entries


def with_inherited_parameters[Class: type](kind: Class) -> Class:
    """Complete a class's docstring with the parameters that its bases describe."""
    own = _SECTION.sub("", inspect.cleandoc(kind.__doc__ or ""))
    description, *later = re.split(r"\n\n(?=\w+\n-+\n)", own)
    parameters = _HEADING + "\n".join(documented_parameters(kind).values())
    kind.__doc__ = "\n\n".join([description, parameters, *later])
    return kind


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def with_parameters[Class: type](kind: Class) -> Class:
    """Make a class's annotated attributes, and its bases', the keywords of its constructor."""
    # Only the constructor is wanted of a dataclass; scikit-learn supplies the rest.
    dataclass(repr=False, eq=False, kw_only=True)(kind)
    return with_inherited_parameters(kind)
