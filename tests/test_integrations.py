"""The adapters against the real libraries, and the examples in docs/prompts.md."""

import asyncio
import re

import pytest
import spacy
from langchain_core.documents import Document
from llama_index.core import SummaryIndex
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import QueryBundle, TextNode
from promises import CASES, EXAMPLES
from spacy.tokens import Doc

import dropleaf.compress.integrations.spacy  # noqa: F401  (an install from before the entry point lacks it)
from dropleaf import DropleafError, compress_text
from dropleaf.compress.integrations.langchain import DropleafCompressor
from dropleaf.compress.integrations.llama_index import DropleafPostprocessor

TEXTS = [
    "A bakery on Mill Lane lost its roof in the storm. The owners hope to reopen before Easter.",
    "The council sold the old ferry in 1998. Islanders have asked for a public meeting about the pier.",
]
QUESTION = "When was the ferry sold?"


def test_langchain():
    documents = [Document(text, id=str(at), metadata={"page": at}) for at, text in enumerate(TEXTS)]
    compressor = DropleafCompressor(max_words=9)
    (kept,) = compressor.compress_documents(documents, QUESTION)
    assert (kept.id, kept.metadata) == ("1", {"page": 1})
    assert "1998" in kept.page_content and len(kept.page_content.split()) <= 9
    assert [document.page_content for document in documents] == TEXTS
    assert asyncio.run(compressor.acompress_documents(documents, QUESTION)) == [kept]


def test_llama_index():
    nodes = [TextNode(text=text, id_=str(at), metadata={"page": at}) for at, text in enumerate(TEXTS)]
    engine = RetrieverQueryEngine.from_args(
        SummaryIndex(nodes).as_retriever(),
        llm=MockLLM(),  # the engine wants one, and retrieval never calls it
        node_postprocessors=[DropleafPostprocessor(max_tokens=45, count_tokens=len)],
    )
    (kept,) = engine.retrieve(QueryBundle(QUESTION))
    assert (kept.node_id, kept.metadata) == ("1", {"page": 1})
    assert "1998" in kept.text and len(kept.text) <= 45
    assert [node.text for node in nodes] == TEXTS


@pytest.mark.parametrize("adapter", [DropleafCompressor, DropleafPostprocessor])
def test_wrong_settings_are_refused_at_once(adapter):
    with pytest.raises(DropleafError, match="needs count_tokens"):
        adapter(max_tokens=5)
    with pytest.raises(ValueError, match="max_word"):
        adapter(max_word=5)


def test_spacy(tokenizer_file):
    path, count = tokenizer_file
    nlp = spacy.blank("en")
    with pytest.raises(DropleafError, match="at least 1"):
        nlp.add_pipe("dropleaf", config={"max_words": 0})
    nlp.add_pipe("dropleaf", config={"max_tokens": 10, "tokenizer": str(path), "focus": QUESTION})
    source = nlp.make_doc(TEXTS[1])
    source.user_data["page"] = 7
    doc, french = nlp.pipe([source, (CASES / "13_french.txt").read_text(encoding="utf-8")])
    doc = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    wanted = compress_text(TEXTS[1], max_tokens=10, count_tokens=count, focus=QUESTION)
    assert (doc._.compressed, doc._.compressed.cuts, doc.user_data["page"]) == (wanted, wanted.cuts, 7)
    assert "".join(token.text for token in doc if token._.kept) == wanted.text.replace(" ", "")
    assert french._.compressed is None


def test_the_examples_in_the_docs_run(monkeypatch, capsys):
    monkeypatch.chdir(EXAMPLES.parent)
    page = (EXAMPLES.parent / "docs" / "prompts.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert capsys.readouterr().out.count("21 June") >= 3
