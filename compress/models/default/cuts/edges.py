"""The guard on a cut's edges: words, names, numbers and the marks that end a sentence stay whole."""

from collections.abc import Iterable

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Flags, Ints
from ..parse import Parse

_PAIRED = frozenset('"“”()[]{}*_<>')


def has_clean_edges(parse: Parse, stretches: Ints) -> Flags:
    """For rows of start and end. Arrays have one more place, so that both -1 and the size index nothing."""
    marks, size = parse.analysis.marks, parse.size
    starts, ends = stretches.T

    def tagged(*prefixes: str) -> Flags:
        return np.append(parse.is_tagged(*prefixes), False)

    def among(wanted: Iterable[str]) -> Flags:
        flags = np.zeros(size + 1, np.bool_)
        flags[parse.where(wanted)] = True
        return flags

    is_number, is_noun, is_adjective, is_proper = map(tagged, ("CD", "NN", "JJ", "NNP"))
    is_time = np.array([name == "time" for name in parse.analysis.labels["entity"]])
    is_name = is_proper & np.append(~is_time[parse.analysis.discourse.annotations.entities], False)
    partner = np.append(marks.partner, -1)
    loose = np.append(marks.separates | marks.stops, False)

    in_name = (is_name[starts - 1] & is_name[starts]) | (is_name[ends - 1] & is_name[ends])
    takes_bound = tagged("CD", "$")[ends] & tagged("RB", "JJ", "IN")[ends - 1]
    takes_name_of_number = is_number[ends] & (is_name & ~tagged("NNPS"))[ends - 1]
    takes_unit = is_number[starts - 1] & (tagged("NN", "RB") | among(lexicon.UNIT_OPENERS))[starts]

    unpaired = among(word for word in parse.vocabulary if word[0] in _PAIRED or word[-1] == "_") & (
        partner < 0
    )
    strays = np.concatenate(([0], np.cumsum(unpaired)))
    # In `"the Rock," which stood there.` the comma cannot follow the clause out.
    leaves_comma = (
        (starts > 1) & loose[starts - 2] & (partner[starts - 1] >= 0) & (partner[starts - 1] < starts - 1)
    )
    # Nor can a cut take the sentence's own stop, inside a quotation or in "U.S."
    lasts = [end - 1 for end in parse.sentence_bounds[1:] if parse.words[end - 1][-1] == "."]
    is_last_stop = np.zeros(size + 1, np.bool_)
    is_last_stop[lasts] = True
    takes_stop = ((partner[ends - 1] >= 0) & loose[ends - 2]) | is_last_stop[ends - 1]

    # "A private, nonprofit firm" would keep its comma.
    leaves_comma |= loose[starts - 1] & is_adjective[starts - 2] & is_noun[ends]

    # So would "four Oakland, Calif., residents".
    resumes = (is_noun | is_adjective)[np.minimum(ends + 1, size)]
    leaves_comma |= loose[starts - 1] & is_name[starts - 2] & is_name[starts] & loose[ends] & resumes
    in_name |= among(":")[starts - 1] & is_name[starts - 2]  # a subtitle
    takes_stop |= among("?")[ends]

    bonded = np.append(marks.bonded, False)
    splits = bonded[starts] | bonded[ends] | in_name | takes_bound | takes_name_of_number | takes_unit
    clean: Flags = ~(splits | leaves_comma | takes_stop) & (strays[starts] == strays[ends])
    return clean
