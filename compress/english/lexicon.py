"""Closed word classes. What a word of an open class does to a claim is learned, and never listed here."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words(
    "not n't never no none nor neither nobody nothing nowhere cannot hardly scarcely barely rarely seldom"
)
CONDITIONS = _words(
    "if unless assuming supposing whether except excluding barring pending until till whenever wherever "
    "whichever lest only"
)
# These set a condition only before one of the words given.
CONDITION_PHRASES = {
    "subject": _words("to"),
    "depending": _words("on upon"),
    "condition": _words("that of"),
    "long": _words("as"),
    "case": _words("of"),
    "event": _words("of that"),
    "apart": _words("from"),
    **dict.fromkeys(
        ("provided", "providing", "once"), _words("that the it he she they you we i there no all")
    ),
}
# Adverbs of likelihood, evidence and approximation.
HEDGES = _words(
    """
    allegedly reportedly supposedly purportedly apparently seemingly ostensibly presumably possibly probably
    perhaps maybe arguably likely potentially approximately roughly almost nearly partly mostly usually
    sometimes often generally typically
    """
)
SOURCES = _words("according")
OBLIGATIONS = _words("must shall should ought may")
PREDICTIONS = _words("will would could might")
AT_LEAST = ("at", "least")
AUXILIARIES = _words("do does did be is are was were have has had")
UNIVERSALS = _words(
    "all every each any most few everyone everybody everything anyone anybody anything always whoever "
    "whatever"
)
RANKS = _words("first second third only")
COMPARISONS = _words("than")
ALTERNATIVES = _words("or nor but yet")
CONTRASTS = _words("but yet")
# They pair the members of a list, so that none can go.
COLLECTIVES = _words("between among both either respectively together")
EXAMPLES = _words("including such like")
FROM, TO = "from", "to"
THAT, SAY = "that", _words("say says said")
ARTICLES = ("a", "an")
HE_OR_SHE = _words("he him his she her hers")
THEY = _words("they them their theirs")
IT = _words("it its")
DEMONSTRATIVES = _words("this that these those such")
THIS = "this"
PICKERS = _words("latter respectively")
THERE = "there"
FIRST_PERSON = _words("i we you my our your me")
BELOW, ABOVE = _words("below following follows"), _words("above")
SMALL_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
UNIT_OPENERS = _words("per a an or and to of out each at")
FILLERS = _words("er erm uh um")
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday today tonight yesterday tomorrow")
MONTHS = _words("january february march april may june july august september october november december")
TITLES = _words("mr mrs ms dr sir mr. mrs. ms. dr. prof prof.")

CONNECTIVES = _words(
    """
    accordingly additionally also alternatively and anyway besides but consequently conversely finally
    further furthermore hence however indeed instead likewise meanwhile moreover nevertheless nonetheless
    plus rather secondly separately similarly so still then therefore thirdly though thus yet
    """
)
CONNECTIVE_PHRASES = frozenset(
    tuple(phrase.split("_"))
    for phrase in _words(
        """
        after_all as_a_consequence as_a_result as_such at_the_same_time by_comparison by_contrast even_so
        for_example for_instance in_addition in_comparison in_contrast in_fact in_other_words in_particular
        in_short in_turn of_course on_the_contrary on_the_other_hand that_is that_said to_this_end
        """
    )
)
