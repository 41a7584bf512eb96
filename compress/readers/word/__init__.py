"""Word's .docx: the body as it prints, with tracked changes accepted."""

from ..assembly import assemble
from ..items import Extract, ReadOptions
from .body import Body
from .package import open_package


def read(data: bytes, options: ReadOptions) -> Extract:
    package = open_package(data, options)
    body = Body(package)
    document = assemble(body.parts(package.body), options)
    return Extract(document, tuple(sorted(body.notes)))
