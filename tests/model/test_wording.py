"""Each row is a kind of cut that the default model must make, or must not."""

import re
from statistics import mean

import pytest
from promises import EXAMPLES

from dropleaf import Compressor, compress_text

FILLER = " The harbour board met in the old customs house on Tuesday, after a long delay."


@pytest.mark.parametrize(
    ("source", "shorter"),
    [
        ("The mayor, who took office in May, opened the bridge.", "The mayor opened the bridge."),
        ("Ana Reis, a retired pilot, won the race.", "Ana Reis won the race."),
        ("On Tuesday, the council approved the budget.", "The council approved the budget."),
        ("The mill (a listed building) burned down.", "The mill burned down."),
        ("The lock — the oldest on the canal — needs new gates.", "The lock needs new gates."),
        ("The storm closed the port, stranding hundreds of passengers.", "The storm closed the port."),
        ("The judge said that the firm broke the law.", "The judge said the firm broke the law."),
        ("Energy giant Voltane cut its prices.", "Voltane cut its prices."),
        ("Police questioned a 39-year-old driver.", "Police questioned a driver."),
        ("The club signed striker Ana Reis.", "The club signed Ana Reis."),
        ("OSLO (Reuters) - The ferry company cut its fares.", "The ferry company cut its fares."),
        ('The boxer, dubbed "Iron Man", won the fight.', "The boxer won the fight."),
        ("Moths avoid bright lamps [3], [7]–[9].", "Moths avoid bright lamps."),
    ],
)
def test_optional_phrases_go_with_their_punctuation(outputs, source, shorter):
    assert shorter in outputs(source)


PROTECTED = [
    ("The rules will apply to firms in England, Scotland and Wales.", "England", "Scotland and Wales"),
    (
        "The minister was in hospital after a crash that killed his wife, Ana, doctors said.",
        "Ana",
        "his wife",
    ),
    ("While the rate rose to 5%, this was because more people sought work.", "was because", "the rate rose"),
    ("The mayor is now looking for re-election.", "looking", "looking for re-election"),
    ("The porter put the parcel on the top shelf.", "parcel", "shelf"),
    ("In 1950 he sold the mill, which he had bought in 1902.", "sold", "In 1950"),
    ("The firm is a private, nonprofit law firm.", "private,", "private, nonprofit"),
    ("The library was founded in 1902.", "founded", "in 1902"),
    (
        "The crew did not inspect the old valves in March.",
        "inspect",
        "not inspect the old valves in March",
    ),
    ("The fair will go ahead on Sunday, provided that the field is dry.", "fair", "field is dry"),
    ("The sale will close in June, subject to approval by the regulator.", "sale", "subject to approval"),
    ("Had the pump failed, the cellar would have flooded.", "flooded", "Had the pump failed"),
    ("The clerk reportedly took the keys on Friday.", "keys", "reportedly"),
    ("Police arrested the alleged thief at the station.", "thief", "alleged thief"),
    ("The guard carried a fake pistol.", "pistol", "fake pistol"),
    ("The minister denied that the dam was unsafe.", "unsafe", "denied"),
    ("The rumour, which was later proved false, emptied the bank.", "rumour", "false"),
    ("The keeper tried to stop the shot, but failed.", "tried", "failed"),
    ("The plan is reckless, critics said on Monday.", "reckless", "critics said"),
    ("According to the union, the bridge is unsafe.", "unsafe", "According to the union"),
    (
        '"The tunnel is safe," the engineer told reporters.',
        "safe",
        '"The tunnel is safe," the engineer told',
    ),
    ("At least 40 people left the hall before noon.", "40", "At least 40 people"),
    ("The rent rose to about £900 a month last year.", "900", "about £900 a month"),
    ("The museum opens from nine to five.", "opens", "from nine to five"),
    ("Ana Reis is the fastest swimmer in the county.", "fastest", "in the county"),
    ("All passengers with large bags must use the rear door.", "must", "passengers with large bags"),
    ("Untreated water spreads disease.", "spreads", "Untreated"),
    ("Visitors may pay by card or leave a cheque at the desk.", "pay", "or leave a cheque"),
    (
        "Dr. Maria van der Berg joined the Bank of England.",
        "joined",
        "Dr. Maria van der Berg joined the Bank of England",
    ),
    ("The town built an enormous reservoir.", "reservoir", "an enormous reservoir"),
    ("When Ana Reis arrived at the dock, she called the pilot.", "called", "Ana Reis"),
    ("The compound cured cancer in mice.", "cured", "in mice"),
    ("The battery lasted 900 miles in a computer simulation.", "lasted", "simulation"),
    ("The rent, utilities excluded, is $900 a month.", "rent", "utilities excluded"),
    ("The staff, at least in London, support the strike.", "support", "at least in London"),
    ("Unemployment fell to its lowest level since 1974.", "lowest", "since 1974"),
    ("Taken with alcohol, the pills cause severe liver damage.", "pills", "with alcohol"),
    ("With a better goalkeeper, United would have won the league.", "won", "better goalkeeper"),
    ("She resigned three weeks after the election.", "three weeks", "after the election"),
    ("The nurse mistook the insulin for saline during the night shift.", "mistook", "for saline"),
    ("The king met traders from the ports bordering the gulf.", "bordering", "ports bordering"),
    ("Tennis star and former model Ana Reis opened the fair.", "star and", "model"),
    ("The singer had her photo taken with the mayor.", "photo", "taken"),
    ("In casual speech, the two vowels merge.", "merge", "In casual speech"),
    ("They walked down the crowded, narrow street.", "crowded,", "crowded, narrow"),
    ("The clerk filed the forms that sections 6(b)(3) and (4) require.", "sections", "and (4)"),
    ("With a win on Saturday, Leeds will return to the top league.", "return", "With a win on Saturday"),
    ("The city is safe for tourists during the day.", "safe", "during the day"),
    ("Investors who bought at the peak lost half of their money.", "lost", "who bought at the peak"),
    ("Early tests showed lead in the water, but the result was an error.", "lead", "error"),
    ("The company expects to break even by 2027.", "break", "break even"),
    (
        "The lease ends on 1 May or on the sale, whichever is earlier.",
        "lease",
        "or on the sale, whichever",
    ),
    ("The film is, in the view of many critics, the best thing in years.", "film", "best thing"),
    ("You may cancel the order, giving a week's notice.", "cancel", "notice"),
    ("The schedule is (worst case) optimal for convex problems.", "optimal", "worst case"),
    ("The search becomes more costly as the number of samples increases.", "costly", "as the number"),
    ("On the smaller corpus, the method halves the error.", "halves", "corpus"),
    ("The ruling protected cheese made in Greece, pleasing producers there.", "there", "Greece"),
    ("The janitor begged a dispatcher to send help.", "begged", "to send help"),
    ("The firm sold its boats mainly in Peru.", "mainly", "in Peru"),
    ("The north wing survived the fire, but the south wing did not.", "south wing", "survived"),
]
NAMES = ("Ana", "Dr.", '"')


@pytest.mark.parametrize(("source", "word", "needed"), PROTECTED)
def test_what_a_claim_depends_on_stays_with_it(outputs, source, word, needed):
    holding = [text for text in outputs(source + FILLER) if word in text]
    assert holding
    assert [text for text in holding if needed not in text] == []


@pytest.mark.parametrize(("source", "word", "needed"), PROTECTED)
def test_a_protected_sentence_still_loses_what_is_idle(outputs, source, word, needed):
    """So that no protection passes merely because nothing is cut."""
    idle = "Meanwhile, " + (source if source.startswith(NAMES) else source[0].lower() + source[1:])
    padded = idle[:-1] + " (see the map on page 4)."
    holding = [text for text in outputs(padded) if word.lower() in text.lower()]
    assert any("Meanwhile" not in text for text in holding) or any("map" not in text for text in holding)


@pytest.mark.parametrize(
    ("source", "word", "needed"),
    [
        ("Tomas Lind runs the ferry. The winter was hard. He sold two boats.", "He sold", "Tomas Lind"),
        ("The growers met in Leeds. They want a new market.", "They want", "growers"),
        ("The pump failed twice. This worried the crew.", "This worried", "pump failed"),
        ("The harvest was poor. But prices fell sharply.", "But", "harvest"),
        ('The owner blamed the bank.\n\n"The loan was a trap."', "trap", "owner"),
        ('The minister spoke to reporters. "Trade is strong. Our critics are liars."', "liars", "minister"),
        ("Do not open the valve. Doing so releases toxic gas.", "Doing so", "valve"),
        ("Check whether the light is green. If so, remove the plug.", "If so", "green"),
        ("The trial enrolled 400 patients. Twelve died.", "Twelve", "patients"),
        ("Dr Lee examined the boy and his mother. The latter had a fever.", "latter", "mother"),
        ("Profit was $5 million in 2022. It doubled in 2023. It then fell by a third.", "then", "doubled"),
        ("He was born in Leeds in 1950. That year, his father died.", "That year", "1950"),
        ("Here are two common myths. Sugar makes children restless. Bats are blind.", "Bats", "myths"),
        ("Suppose the bank fails. Depositors lose everything.", "Depositors", "Suppose"),
        ("If the alarm sounds, stop work. Leave the building.", "Leave", "If the alarm"),
        ("According to the indictment, the scheme began in 2015. Patel forged bills.", "Patel", "indictment"),
        ("Why did the mill close? Wool prices collapsed.", "Why", "collapsed"),
        ("Never do the following: Leave the stove on. Pour water on burning oil.", "Pour", "Never"),
        ("Acme raised its forecast. Boltex had a bad year. The company cut 500 jobs.", "company", "Boltex"),
        ("The server is down. Just kidding.", "server", "idding"),
        ("The clerk emptied the safe. His lawyer denies this.", "emptied", "denies"),
    ],
)
def test_references_keep_their_antecedents(outputs, source, word, needed):
    texts = outputs(source + FILLER) + outputs(source + FILLER, keep=[word])
    holding = [text for text in texts if word in text]
    assert holding
    assert [text for text in holding if needed not in text] == []


@pytest.mark.parametrize("name", ["harbour.txt", "moths.txt", "letter.txt"])
def test_an_article_is_well_formed_at_every_length(outputs, name):
    stranded = (
        r"\b(and|but|or|the|an|of) ?[.,;]|[,;:] ?[.,;]|\(\)|\ba [aeio]|\ban [^aeiouh\d\W]|(^|[.!?] )[a-z,;]"
    )
    source = (EXAMPLES / name).read_text("utf-8")
    allowed = {match[0] for match in re.finditer(stranded, source)}
    for text in outputs(source):
        assert {match[0] for match in re.finditer(stranded, text)} <= allowed, text
        assert text.count("(") == text.count(")") and text.count('"') % 2 == 0


def test_budgets_are_well_used_and_most_lengths_exist():
    source = (EXAMPLES / "harbour.txt").read_text("utf-8")
    lengths = [result.words for result in Compressor().candidates(source)]
    assert len(lengths) >= 0.8 * lengths[-1]
    used = [max(n for n in lengths if n <= budget) / budget for budget in range(15, lengths[-1])]
    assert min(used) >= 0.7
    assert mean(used[: lengths[-1] // 2 - 15]) >= 0.85


def test_most_lengths_exist_where_an_answer_hangs_on_a_doubtful_question():
    question = "Ana Reis runs the ferry. The growers met in Leeds. Did she help them?"
    answer = (
        "The ferry carried the growers' pears to the market in Leeds on every morning of the long harvest. "
        "It brought back the empty crates, the post and the week's wages for all of the pickers. "
        "It also towed the growers' broken barge from the orchard quay to the boatyard below the weir."
    )
    article = [question, answer, (EXAMPLES / "harbour.txt").read_text("utf-8").split("\n\n", 1)[1]]
    lengths = [result.words for result in Compressor().candidates("\n\n".join(article))]
    assert len(lengths) >= 0.8 * lengths[-1]


@pytest.mark.parametrize(
    ("kept", "phrase", "cut", "shorter"),
    [
        ("The guard carried a fake pistol.", "fake", "The guard carried a heavy pistol.", "a pistol"),
        (
            "The drug cured the disease in mice.",
            "in mice",
            "The drug reached the shops in March.",
            "the shops.",
        ),
        ("He never read the old report.", "old", "He read the old report.", "the report"),
        ("Pay by card or leave a cheque.", "cheque", "She paid by card and left a tip.", "card."),
        ("The plan failed, critics said.", "critics", "The plan failed, angering critics.", "failed."),
        (
            "The claim, which was false, spread.",
            "false",
            "The claim, which was brief, spread.",
            "claim spread",
        ),
    ],
)
def test_the_same_shape_is_kept_in_one_sentence_and_cut_in_its_twin(outputs, kept, phrase, cut, shorter):
    assert all(phrase in text for text in outputs(kept))
    assert any(shorter in text for text in outputs(cut))


def test_a_byline_is_not_content(outputs):
    source = "Orchard Report\n\nBy Ana Reis\n\n4 March 2031\n\nA late frost killed the pear blossom." + FILLER
    assert not any("Reis" in text or "2031" in text for text in outputs(source) if len(text.split()) <= 22)


def test_a_caption_that_lost_its_stop_is_not_content(outputs):
    source = (
        "A storm closed the harbour on Monday and sank two fishing boats. The board promised to raise them. "
        "Waves break over the north pier at high tide The ferry company has cancelled all of its sailings. "
        "Repairs will take a month. Nobody was hurt."
    )
    assert not any("Waves" in text for text in outputs(source + FILLER) if len(text.split()) <= 38)


def test_a_fact_box_is_not_content(outputs):
    box = "Ana Reis\n\nBorn 1928 Porto\n\nResting place Lisbon\n\nAlma mater Coimbra\n\nOccupation Pilot\n\n"
    source = box + "Ana Reis flew the first mail to the islands." + FILLER
    assert not any("Coimbra" in text for text in outputs(source) if len(text.split()) <= 24)


def test_a_long_interview_can_keep_any_question():
    turns = [f"And did gate {number} hold? It held until noon." for number in range(40)]
    for number in (11, 12, 13, 24, 39):
        term = f"gate {number}"
        assert term in compress_text("\n\n".join(turns), max_words=340, keep=[term]).text


@pytest.mark.parametrize(("query", "word"), [("bakery", "bakery"), ("doctors and nurses", "hospital")])
def test_focus_brings_in_what_bears_on_it(query, word):
    source = (
        "A storm closed the harbour on Monday and sank two fishing boats. The harbour board promised to "
        "raise the boats within a week. A bakery on Mill Lane lost its roof. The hospital treated nine "
        "patients."
    )
    assert word not in compress_text(source, max_words=12).text
    assert word in compress_text(source, max_words=12, focus=query).text
