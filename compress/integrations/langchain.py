"""A LangChain document compressor."""

from collections.abc import Sequence

try:
    from langchain_core.callbacks import Callbacks
    from langchain_core.documents import BaseDocumentCompressor, Document
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("LangChain is missing: pip install 'dropleaf[langchain]'") from error

from .settings import PassageSettings


class DropleafCompressor(PassageSettings, BaseDocumentCompressor):
    """Fits the retrieved documents into one budget, with the query as the focus."""

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        results = self._compress([document.page_content for document in documents], query)
        return [
            document.model_copy(update={"page_content": result.text, "metadata": dict(document.metadata)})
            for document, result in zip(documents, results, strict=True)
            if result.words
        ]
