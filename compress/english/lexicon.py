"""Closed word classes. A phrase is cut only if a rule allows it, so a word missing here is kept."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _verbs(text: str) -> frozenset[str]:
    """Regular forms, with some that do not exist and do no harm."""
    forms = set()
    for verb in text.split():
        stem = verb.removesuffix("e")
        forms |= {
            verb,
            verb + "s",
            verb + "es",
            stem + "ed",
            stem + "ing",
            verb[:-1] + "ies",
            verb[:-1] + "ied",
        }
        forms |= {verb + verb[-1] + "ed", verb + verb[-1] + "ing"}
    return frozenset(forms)


NEGATIONS = _words(
    "not n't never no none nor neither nobody nothing nowhere cannot hardly scarcely barely rarely seldom few"
)
NEGATIVE_PREDICATES = _verbs(
    """
    avoid ban bar block cancel cease decline deny discourage doubt exclude exempt fail forbid forget halt
    lack limit omit oppose prevent prohibit refuse reject resist restrict stop suspend withhold
    """
) | _words(
    """
    forbade forbidden forgot withheld unable unlikely impossible illegal unlawful unsafe dangerous unwilling
    reluctant difficult hard unclear unknown unaware rare too enough failure refusal mistake myth naive
    """
)
DENYING_VERBS = _verbs(
    "acquit clear contest contradict debunk deny discredit dismiss disprove dispute exonerate overturn quash "
    "rebut recant refute reject retract withdraw"
)
DENIALS = _words(
    """
    false falsely untrue wrong wrongly mistaken mistakenly incorrect incorrectly erroneous erroneously
    unfounded baseless groundless unproven unconfirmed unverified unsubstantiated denial hoax fake joke
    jokingly withdrew withdrawn
    """
)
CONDITIONS = _words(
    """
    if unless assuming supposing whether except excluding barring pending depending contingent conditional
    until till whenever wherever whichever lest only solely
    """
)
# These set a condition only before one of the words given.
CONDITION_PHRASES = {
    "subject": _words("to"),
    "condition": _words("that of"),
    "long": _words("as"),
    "case": _words("of"),
    "event": _words("of that"),
    **dict.fromkeys(
        ("provided", "providing", "once"), _words("that the it he she they you we i there no all")
    ),
}
HEDGES = _words(
    """
    allegedly reportedly supposedly purportedly apparently seemingly ostensibly presumably possibly probably
    perhaps maybe arguably likely according theoretically hypothetically potentially approximately roughly
    tentatively provisionally
    """
)
REPORTING_VERBS = _verbs(
    """
    acknowledge add admit allege announce argue assert believe claim complain concede conclude confirm
    contend declare estimate expect explain fear hope indicate insist maintain note predict quote cite
    recall reckon reply report reveal say seem speculate state stress suggest suppose suspect tell testify
    think tweet warn write
    """
) | _words("said told thought wrote")
UNIVERSALS = _words(
    """
    all every each any most everyone everybody everything anyone anybody anything always whoever whatever
    ever majority
    """
)
RANKS = _words("first second third fourth fifth last final sole record top than twice")
MODALS = _words("must shall should may can ca ought")
OBLIGATIONS = _verbs("allow need oblige permit require") | _words(
    "eligible entitled mandatory valid liable able"
)

# Adverbs whose loss leaves a weaker claim that is still true.
IDLE_ADVERBS = _words(
    """
    absolutely actually already also basically certainly clearly completely currently deeply definitely
    easily entirely even eventually extremely finally fortunately frankly greatly highly honestly
    immediately importantly incredibly indeed interestingly literally notably obviously promptly quickly
    rapidly really recently remarkably simply subsequently successfully suddenly surprisingly swiftly
    totally truly ultimately unfortunately utterly very
    """
)
MANNER_ADVERBS = _words(
    """
    actively angrily briefly calmly carefully closely considerably dramatically eagerly fiercely firmly
    formally gently gradually happily heavily loudly officially openly personally proudly publicly quietly
    repeatedly sharply significantly slowly softly steadily strongly substantially thoroughly today tonight
    yesterday ago
    """
)
FILLERS = _words("er erm uh um")
INTERJECTIONS = FILLERS | _words("ah anyway hey hmm like mm oh ok okay so well wow yeah")
PLAIN_ADJECTIVES = _words(
    """
    amazing ancient awful beautiful big bitter bizarre bold brave brief bright brilliant brutal busy careful
    charming classic clever colorful colourful comprehensive considerable controversial crucial current cute
    delicious detailed devastating dramatic elaborate elegant enormous entire excellent exciting extensive
    extraordinary famous fantastic fascinating fierce fresh gorgeous handsome hefty historic horrible
    horrific huge iconic immense impressive incredible influential intense interesting large latest lavish
    legendary lengthy little local lovely magnificent major massive mighty modest narrow new nice notable
    notorious novel official old particular picturesque popular powerful prestigious prominent quick quiet
    rapid recent remarkable renowned sharp shocking significant simple small special specific spectacular
    splendid striking stunning substantial sudden superb tall terrible thick tiny tragic tremendous ugly
    unique various vast veteran vibrant vital wealthy wide wonderful young
    """
)
# Adjectives that do more than narrow their noun. Participles and negative prefixes are known by their form.
ALTERING_ADJECTIVES = _words(
    """
    additional alternative annual apparent approximate artificial average bogus certain chief counterfeit
    daily dead deputy different double dummy early empty equal erstwhile eventual extra fake faux few
    fictional fictitious following foreign former free full further future gross hourly hypothetical
    imaginary interim junior late left likely low main many maximum mere minimum minor mock monthly much
    near negative net next nominal notional opposite ostensible other own partial past phony positive
    potential preliminary presumptive previous prime prior prospective provisional putative quarterly real
    relative right same senior several similar single slight such temporary tentative theoretical total true
    upper vice virtual weekly whole would-be yearly
    """
)
# Nouns that say little without their modifiers.
LIGHT_NOUNS = _words(
    """
    age amount area aspect attempt basis case chance condition day deal degree direction effect end event
    extent fact factor fashion form future group hand history idea impact issue job kind level life line lot
    majority man manner matter member moment month name nature number one ones order part people percentage
    period person piece place point position proportion quality quantity range rate reason region result
    role scale sense series set share side situation size sort source stage state step stuff style term
    terms thing things time times type use value variety version view way ways week woman word words world
    year years
    """
)
LIGHT_VERBS = _verbs(
    "base become come get give go have hold keep lay leave lie live locate make place put set spend take"
) | _words(
    "am are be been born came found gave got had has held is kept left made spent taken took was went were 's"
)
# With one of these, the time or place is the news: "was founded" alone says nothing.
LIGHT_VERBS |= _verbs(
    "begin build create date establish form found happen introduce invent occur publish schedule start write"
) | _words("began begun built written wrote")
PLACING_VERBS = _verbs("base bring get keep lay leave place put send set spend take") | _words(
    "brought got kept laid left sent spent taken took"
)
PLANS = _words("due expected plan plans scheduled set")
BRIDGE_VERBS = _verbs("believe claim fear hope say suggest think") | _words("said thought")
COLLECTIVES = _verbs("combine compare connect join link mix separate") | _words(
    "between among both either jointly respectively simultaneously together"
)
KINDS_OF_FIRM = _words(
    "airline carmaker carrier company firm giant group insurer lender maker manufacturer operator retailer"
)
# Their infinitive is a complement, even where the parser takes it for a purpose.
URGING_VERBS = _verbs(
    """
    advise allow ask beg cause challenge compel convince enable encourage expect force help instruct invite
    lead order permit persuade press prompt push remind require sentence teach tell train urge use want warn
    """
) | _words("led taught told")
# They point at the phrase that follows, and dangle without it.
FOCUSING_ADVERBS = _words(
    """
    albeit chiefly directly especially even exclusively just largely mainly merely mostly notably only
    particularly partly perhaps possibly precisely predominantly primarily principally probably purely
    right shortly simply solely specifically
    """
)
DAYS = _words("monday tuesday wednesday thursday friday saturday sunday today tonight yesterday tomorrow")
MONTHS = _words("january february march april may june july august september october november december")
CIRCUMSTANCES = _words("after ahead amid because despite due during following thanks")
PARTITIVES = _words("certain extreme few isolated many most parts rare several some times worst")
# A phrase headed by one of these says in what sense, or in what world, a claim holds.
FRAMES = _words(
    """
    absence accident account average case cases defence defense dream dreams error event experiment
    experiments eyes fiction film forecast game general jest lab laboratory mind mistake model models movie
    myth novel opinion paper part poll polls practice principle projection rehearsal return sample scenario
    sense simulation simulations story studies study subgroup subset survey terms test testing tests theory
    trial trials version view vitro way words
    """
)
ACCOUNTS = _words(
    """
    accusation accusations affidavit allegation allegations claim claims complaint dream falsehoods fantasy
    hypothesis indictment lawsuit legend lies misconception misconceptions myth myths plot rumor rumors rumour
    rumours scenario theory case errors mistakes pitfalls
    """
)
# They make an exception, or give the basis of a claim, in a phrase that looks like any aside.
PROVISOS = _words(
    """
    adjusted adjusting apart aside controlling excepted excepting excluded exempt hear ignoring judge judging
    measured permitting save suspended weighted
    """
)
# Verbs that need a phrase with one of these prepositions, even beside an object.
GOVERNED_PREPOSITIONS = {
    form: _words(prepositions)
    for verbs, prepositions in (
        (_verbs("blame exchange mistake substitute swap") | {"mistook", "mistaken"}, "for on"),
        (_verbs("associate compare confuse credit equate replace"), "with to for"),
        (_verbs("align augment combine equip extend integrate merge pair provide supply"), "with"),
        (_verbs("attribute devote expose liken link owe restrict subject"), "to"),
        (_verbs("bar deter discourage distinguish exempt prevent prohibit separate"), "from"),
    )
    for form in verbs
}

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
# Openings that lean on the sentence before and cannot be cut.
LEANING_OPENERS = _words(
    "afterward afterwards because elsewhere earlier later neither next nor or otherwise thereafter which yes"
)
LEANING_PLACES = _words("above behind below beneath inside nearby outside underneath")
SELF_REFERENCES = _words(
    """
    afternoon article autumn book century chapter country document essay evening fall guide letter month
    morning page paper report research review season section spring study summer survey time week weekend
    winter work year
    """
)
