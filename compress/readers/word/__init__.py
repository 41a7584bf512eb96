"""Word's .docx: the body as it prints, with tracked changes accepted."""

from ...document.layout import Document
from ..assembly import assemble
from ..items import ReadOptions
from ..notes import with_notes
from .body import Body
from .package import open_package


def read(data: bytes, options: ReadOptions) -> Document:
    package = open_package(data, options)
    body = Body(package)
    document = assemble(body.parts(package.body), options)
    return with_notes(document, sorted(body.notes))
