import inspect

import pytest

import bandlab as bl

PARTS = [bl, bl.dashboards, bl.datasets, bl.evaluation, bl.imaging, bl.io]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.__name__)
def test_public_annotations_name_only_what_is_imported(part):
    """Python looks an annotation up on first use, so a missing name breaks only introspection."""
    public = [getattr(part, name) for name in dir(part) if not name.startswith("_")]
    own = [each for each in public if getattr(each, "__module__", "").startswith("bandlab")]
    signatures = [inspect.signature(each) for each in own if callable(each) and not is_error(each)]
    assert signatures


def is_error(kind):
    return inspect.isclass(kind) and issubclass(kind, BaseException)
