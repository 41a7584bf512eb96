"""LLMLingua-2, for the benchmarks that compare with it."""

from functools import cache
from itertools import accumulate, pairwise
from types import SimpleNamespace
from unittest.mock import patch

MODEL = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
WORD_SEPARATOR = "\t\t|\t\t"
UNKNOWN_REACH = 60  # characters


def open_llmlingua(tokenise):
    import torch
    from llmlingua import PromptCompressor

    torch.set_num_threads(1)
    # Left alone, it measures lengths in GPT-3.5's tokens, which are a separate download.
    with patch("tiktoken.encoding_for_model", lambda _: SimpleNamespace(encode=tokenise)):
        return PromptCompressor(MODEL, "cpu", {"trust_remote_code": False}, use_llmlingua2=True)


def _remembering(model):
    """The same logits, without work on padding or on a passage that it has seen."""
    import torch

    logits_of = cache(lambda ids: model(input_ids=torch.tensor([ids])).logits[0])

    def run(input_ids, attention_mask):
        logits = torch.zeros(*input_ids.shape, 2)
        for row, (ids, mask) in enumerate(zip(input_ids, attention_mask, strict=True)):
            logits[row, mask] = logits_of(tuple(ids[mask].tolist()))
        return SimpleNamespace(loss=None, logits=logits)

    return run


def _kept_spans(passages, labelled_words):
    """Every word comes back in order with a label, but one that its vocabulary lacks is not spelt out."""
    text, spans, done = "\n".join(passages), [], 0
    for word, _, label in (own.rpartition(" ") for own in labelled_words):
        if (start := text.find(word, done, done + len(word) + UNKNOWN_REACH)) >= 0:
            done = start + len(word)
            spans += [(start, done)] * (label == "1")
    edges = accumulate((len(passage) + 1 for passage in passages), initial=0)
    return [
        [(start - first, end - first) for start, end in spans if first <= start < limit]
        for first, limit in pairwise(edges)
    ]


class MatchedLlmlingua:
    """Gets at least as many tokens as another system used, counted in its own word pieces."""

    def __init__(self):
        self._compressor = open_llmlingua(lambda text: self._compressor.tokenizer.tokenize(text))
        self._compressor.model = _remembering(self._compressor.model)

    def spans(self, passages, other_texts):
        target = wanted = sum(len(self._compressor.tokenizer.tokenize(text)) for text in other_texts)
        while True:
            result = self._compressor.compress_prompt(
                list(passages), target_token=target, return_word_label=True, word_sep=WORD_SEPARATOR
            )
            if result["compressed_tokens"] >= min(wanted, result["origin_tokens"]) or target > 3 * wanted:
                break
            target += max(wanted - result["compressed_tokens"], 2)
        return _kept_spans(passages, result["fn_labeled_original_prompt"].split(WORD_SEPARATOR))
