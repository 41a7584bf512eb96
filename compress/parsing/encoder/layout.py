"""Sizes on which training and inference must agree."""

WIDTH = 384
ATTENTION_HEADS = 12
SYNTAX_SIZE = 128  # all that a syntax job is told about a token
SPAN_SIZE = 128
ARC_SIZE = 96
MAX_DISTANCE = 24
DISCOURSE_SIZE = 96
SIZE_BUCKETS = 9

# Per-token logits. `argument`: the phrase that opens here completes its verb.
SIGNALS = ("sentence_start", "edu_start", "keep_headline", "keep_edited", "refers_back", "argument")
