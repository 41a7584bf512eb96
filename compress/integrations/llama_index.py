"""A LlamaIndex node postprocessor."""

try:
    from llama_index.core.postprocessor.types import BaseNodePostprocessor
    from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("LlamaIndex is missing: pip install 'dropleaf[llama-index]'") from error

from .settings import PassageSettings


class DropleafPostprocessor(PassageSettings, BaseNodePostprocessor):
    """Fits the retrieved nodes into one budget, with the query as the focus."""

    @classmethod
    def class_name(cls) -> str:
        return "DropleafPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        texts = [scored.node.get_content(MetadataMode.NONE) for scored in nodes]
        results = self._compress(texts, query_bundle.query_str if query_bundle else None)
        kept = []
        for scored, text, result in zip(nodes, texts, results, strict=True):
            if not text:  # an image, say, which costs none of the budget
                kept.append(scored)
            elif result.words:
                node = scored.node.model_copy(deep=True)  # the original may be the document store's own
                node.set_content(result.text)
                kept.append(NodeWithScore(node=node, score=scored.score))
        return kept
