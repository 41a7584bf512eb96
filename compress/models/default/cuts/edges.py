"""The guard on a cut's edges: words, names, numbers and the marks that end a sentence stay whole."""

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Flags, Ints
from ..parse import Parse

_PAIRED = frozenset('"“”()[]{}*_<>')


def has_clean_edges(parse: Parse, stretches: Ints) -> Flags:
    """For rows of start and end. Arrays have one more place, so that both -1 and the size index nothing."""
    marks, size = parse.analysis.marks, parse.size
    starts, ends = stretches.T
    tags = np.array([*parse.tags, ""])
    classes = tags.astype("U2")
    words = [*parse.words, " "]
    is_time = np.array([*parse.entities, ""]) == "time"
    is_name = (tags.astype("U3") == "NNP") & ~is_time
    partner = np.append(marks.partner, -1)
    loose = np.append(marks.separates | marks.stops, False)

    in_name = (is_name[starts - 1] & is_name[starts]) | (is_name[ends - 1] & is_name[ends])
    takes_bound = np.isin(tags[ends], ("CD", "$")) & np.isin(classes[ends - 1], ("RB", "JJ", "IN"))
    takes_name_of_number = (tags[ends] == "CD") & (tags[ends - 1] == "NNP") & ~is_time[ends - 1]
    opens_unit = np.isin(classes, ("NN", "RB")) | np.array([word in lexicon.UNIT_OPENERS for word in words])
    takes_unit = (tags[starts - 1] == "CD") & opens_unit[starts]

    unpaired = np.array([word[0] in _PAIRED or word[-1] == "_" for word in words]) & (partner < 0)
    strays = np.concatenate(([0], np.cumsum(unpaired)))
    # In `"the Rock," which stood there.` the comma cannot follow the clause out.
    leaves_comma = (
        (starts > 1) & loose[starts - 2] & (partner[starts - 1] >= 0) & (partner[starts - 1] < starts - 1)
    )
    # Nor can a cut take the sentence's own stop, inside a quotation or in "U.S."
    closes_sentence = np.zeros(size + 1, np.bool_)
    closes_sentence[parse.analysis.sentence_bounds] = True
    takes_stop = (partner[ends - 1] >= 0) & loose[ends - 2]
    takes_stop |= closes_sentence[ends] & np.array([word[-1] == "." for word in words])[ends - 1]

    # "A private, nonprofit firm" would keep its comma.
    leaves_comma |= loose[starts - 1] & (classes[starts - 2] == "JJ") & (classes[ends] == "NN")

    # So would "four Oakland, Calif., residents".
    resumes = classes[np.minimum(ends + 1, size)]
    leaves_comma |= (
        loose[starts - 1]
        & is_name[starts - 2]
        & is_name[starts]
        & loose[ends]
        & np.isin(resumes, ("NN", "JJ"))
    )
    forms = np.array(words, object)
    in_name |= (forms[starts - 1] == ":") & is_name[starts - 2]  # a subtitle
    takes_stop |= forms[ends] == "?"

    bonded = np.append(marks.bonded, False)
    splits = bonded[starts] | bonded[ends] | in_name | takes_bound | takes_name_of_number | takes_unit
    clean: Flags = ~(splits | leaves_comma | takes_stop) & (strays[starts] == strays[ends])
    return clean
