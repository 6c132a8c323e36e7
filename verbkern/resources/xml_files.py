"""Reading the resources' XML, with no entity expanded and nothing fetched."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

from verbkern.errors import VerbkernError, file_error
from verbkern.resources.locations import Place, text_of


@contextmanager
def read_xml(file: Place) -> Iterator[ElementTree.Element]:
    """Yield the root. What the block finds missing or malformed is reported as the file's fault."""
    text = text_of(file)
    # ElementTree fetches nothing, but it does expand the entities that a file declares.
    if (place := text.find("<!ENTITY")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise file_error(
            str(file), line, "it declares an XML entity, which verbkern does not expand"
        )
    try:
        yield ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise file_error(str(file), None, f"malformed XML: {error}") from None
    except VerbkernError:
        raise
    except KeyError as error:
        raise file_error(str(file), None, f"an element lacks the attribute {error}") from None
    except (ValueError, RecursionError) as error:
        raise file_error(str(file), None, f"malformed content: {error}") from None
