"""Every public name and method has a complete NumPy-style docstring, whose examples run."""

import doctest
import inspect
from enum import EnumType
from functools import cached_property

import pytest
from numpydoc.validate import validate

import verbkern as vk

# The extended summary, "See Also" and examples are optional, and the summary follows the quotes.
NOT_REQUIRED = {"ES01", "SA01", "EX01", "GL01"}


def own_members(cls):
    """Yield the public methods and properties that verbkern defines, inherited ones too."""
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        if isinstance(member, property):
            member = member.fget
        elif isinstance(member, cached_property):
            member = member.func
        member = getattr(member, "__func__", member)
        is_public = name == "__call__" or not name.startswith("_")
        if is_public and inspect.isfunction(member) and member.__module__.startswith("verbkern"):
            yield name


def public_names():
    for name in vk.__all__:
        yield name
        if inspect.isclass(cls := getattr(vk, name)):
            yield from (f"{name}.{member}" for member in own_members(cls))


def resolve(name):
    first, _, member = name.partition(".")
    return getattr(getattr(vk, first), member) if member else getattr(vk, first)


NAMES = list(public_names())
EXAMPLES = {doc: name for name in NAMES if ">>>" in (doc := resolve(name).__doc__ or "")}


@pytest.mark.parametrize("name", NAMES)
def test_docstring_is_complete(name):
    # A property is described as an attribute is, with no verb and no "Returns".
    is_property = isinstance(resolve(name), property | cached_property)
    waived = NOT_REQUIRED | ({"RT01", "SS05"} if is_property else set())
    if isinstance(resolve(name), EnumType):  # The parameters of its constructor are Python's.
        waived |= {"PR01"}
    errors = validate(f"verbkern.{name}")["errors"]
    assert [message for code, message in errors if code not in waived] == []


@pytest.mark.parametrize("name", EXAMPLES.values())
def test_example_runs(name, sample_folder):
    example = doctest.DocTestParser().get_doctest(resolve(name).__doc__, {"vk": vk}, name, None, 0)
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    assert doctest.DocTestRunner(optionflags=flags).run(example).failed == 0
