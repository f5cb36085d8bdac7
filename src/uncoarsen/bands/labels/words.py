"""The words of band labels, in English and the larger European languages.

Every pattern is matched against text that has been through `simplify`.
"""

import re
import unicodedata

_SIGNS = str.maketrans(
    dict.fromkeys("‐‑‒–—―−~〜～", "-")
    | dict.fromkeys("’‘`´", "'")
    | dict.fromkeys("≤≦⩽", "<=")
    | dict.fromkeys("≥≧⩾", ">=")
    | {"∞": "inf", "ł": "l", "ø": "o", "æ": "ae", "\u200b": "", "\ufeff": "", "\0": ""}
    | {"²": "", "³": "", "&": " and "}
)


def simplify(text: str) -> str:
    """Reduce text to lower case, with no accents and one kind of dash and space."""
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_SIGNS))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def any_of(phrases: str) -> str:
    """Make a pattern that matches any of the alternatives as whole words."""
    return rf"(?<![a-z])(?:{phrases})(?![a-z])"


# What programs and spreadsheets write where a value is missing.
MISSING_MARKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "<na>", "(null)", "\\n", "missing"}
    | {"-", "--", "---", ".", "..", "...", "?", "#n/a", "#na", "#nv", "(blank)", "<null>"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#wert!"}
    | {f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"}
)

# The question was not for this person, who therefore has no value to estimate.
INELIGIBLE = re.compile(
    any_of(
        r"not (?:eligible|applicable|in (?:the )?universe)|in(?:eligible|applicable)|iap|niu"
        r"|does ?n[o']t apply|(?:valid|legitimate|logical) skip|out of (?:scope|universe)"
        r"|trifft nicht zu|sans objet|non concernee?|no (?:aplica|procede)|niet van toepassing"
    )
)
_REFUSAL = re.compile(
    INELIGIBLE.pattern
    + "|"
    + any_of(
        r"(?:prefer|rather|choose|chose|wish|want)\w* not|refus\w*|declin\w*|undisclosed|withheld"
        r"|(?:do|does|did|can|would) ?(?:n'?t|'t|not) "
        r"(?:know|say|answer|wish|want|remember|recall|disclose|apply|respond)"
        r"|not (?:sure|stated|known|available|answered|asked|reported|given|specified"
        r"|provided|disclosed|recorded|ascertained)|no (?:answer|response|reply|data)"
        r"|non-? ?response|unsure|unknown|unspecified|unanswered|missing|skipped"
        r"|suppressed|unk|dk|dk/na|n/a"
        r"|keine (?:angaben?|antwort)|k\. ?a|weiss (?:ich )?nicht|verweigert|unbekannt"
        r"|ne (?:sai[st]|souhaite|veu[xt]|se prononce) pas|prefere ne pas|nsp|sans reponse|inconnu"
        r"|non renseigne|no (?:sabe|se|lo se|contesta|responde)|ns/nc|prefiero no|desconocido"
        r"|nao (?:sabe|sei|respondeu)|prefiro nao|non (?:so|sa|risponde)|preferisco non"
        r"|weet (?:ik |het )?niet|geen antwoord|wil (?:ik |het )?niet zeggen|liever niet|onbekend"
        r"|vet (?:ej|inte|ikke)|ved ikke|vill (?:ej|inte)|nie wiem|odmowa|brak danych"
    )
)


def is_refusal(text: str) -> bool:
    """Say whether text is a missing-value mark, a refusal or a "don't know"."""
    simple = simplify(text)
    # "99 = Declined" is a refusal with its code, but "Declined by 5-10%" is a band.
    uncoded = re.sub(r"^\W*\d+ ?(?=[a-z=:.)\]-])|[(\[=] ?-?\d+[)\]. ]*$", "", simple)
    if simple in MISSING_MARKS or not _REFUSAL.search(simple):
        return simple in MISSING_MARKS
    # So is "50 or more, amount unknown".
    compared = uncoded != simple and is_comparison(simple, whole=False)
    return not compared and not re.search(r"\d", uncoded)


_LESS = (
    "less|fewer|under|below|lower|younger|smaller|shorter|before|earlier|lt|unter|weniger|junger|darunter|moins"
    "|inferieure?s?|menos|menor(?:es)?|inferior|abaixo|debajo|meno|sotto|inferiore|minder|onder"
    "|jonger|lager|mindre|yngre|ponizej|mniej|alle"
)
_MORE = (
    "more|over|above|greater|higher|older|larger|longer|after|later|exceeding|upwards?|up|beyond|plus|gt"
    "|uber|ueber|mehr|alter|daruber|hoher|superieure?s?|au-dela|mas|mayor(?:es)?|superior|adelante"
    "|mais|acima|piu|oltre|sopra|superiore|meer|boven|ouder|hoger|mer|mere|aldre|derover|powyzej"
    "|ponad|wiecej|yli"
)
_NOT = "(?:not?|nicht|pas|non|nao|niet)"

# Tried in this order, so that "no more than" is not taken for "more than".
COMPARISONS = [
    (re.compile(any_of(phrases)), sign)
    for phrases, sign in [
        (rf"(?:{_LESS})(?: than)? or equal(?: to)?|equal(?: to)? or (?:{_LESS})", "<="),
        (rf"(?:{_MORE})(?: than)? or equal(?: to)?|equal(?: to)? or (?:{_MORE})", ">="),
        (rf"{_NOT} (?:{_MORE})|at or (?:{_LESS})|at most|au plus|up ?to(?: and including)?", "<="),
        (rf"{_NOT} (?:{_LESS})|at or (?:{_MORE})|at least|au moins|al menos|pelo menos", ">="),
        (r"bis(?: zu)?|hochstens|jusqu'?a|hasta|ate|fino a|tot(?: en met)?|t/m", "<="),
        (r"upp till|op til|opptil|do|max(?:imum|imal)?|lte|le", "<="),
        (r"from|ab|mindestens|a partir d[e']|desde|almeno|vanaf|minstens|fran?|od|gte|ge", ">="),
        (r"minimum|^min|(?:to|thru|through) high(?:est)?$", ">="),
        (r"^low(?:est)? (?:to|thru|through)", "<="),
        (_LESS, "<"),
        (_MORE, ">"),
    ]
]


def is_comparison(text: str, *, whole: bool = True) -> bool:
    """Say whether text is a comparison such as "or more", or if not `whole`, has one in it."""
    rest = text
    for pattern, _ in COMPARISONS[:4] + COMPARISONS[-2:]:
        rest = pattern.sub("", rest)
    if whole:  # a bare "lower" is a name
        linked = re.match(r"(?:or|and) ", text) or re.search(
            r"than$|^(?:under|over|up to|at )", text
        )
        return rest != text and bool(linked)
    return rest != text


# Words of languages that put a point between thousands and a comma before decimals.
CONTINENTAL = re.compile(
    any_of("bis|unter|uber|mehr|de|moins|menos|mas|hasta|mais|fino|meno|oltre|tot|meer|minder")
)

CONNECTORS = frozenset(
    "- .. to through thru till til until and und et a au y e al en och og".split()  # noqa: SIM905
)

ALTERNATIVES = frozenset({"or", "o", "ou", "of", "oder", "eller", "lub"})

NUMBER_WORDS = {
    word: str(value)
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"none": "0", "nil": "0"}
SPELT = re.compile(any_of("|".join(list(NUMBER_WORDS)[:-2]) + r"|(?:none|nil)(?= to )"))

MULTIPLIERS = {
    word: 10**power
    for power, words in {
        3: "k thousand thousands tsd tausend mille mila mil duizend tys tusen",
        5: "lakh lakhs lac lacs lpa l",
        6: "mn mm mio mln million millions millionen millon millones milione milioni milhao "
        "milhoes miljoen m",
        7: "crore crores cr",
        9: "bn b billion billions mrd milliard milliards milliarden",
    }.items()
    for word in words.split()
}

# Each unit's family, and its size in the family's smallest unit.
UNITS = {
    word: (family, size)
    for family, sizes in {
        "clock": {
            1: "seconds second sec secs",
            60: "minutes minute min mins minuten minutos minuti",
            3600: "hours hour h hr hrs stunde stunden heure heures hora horas ore uur",
        },
        "days": {1: "days day tag tage jour jours dia dias", 7: "weeks week woche wochen"},
        "calendar": {
            1: "months month monat monate mois mes meses mesi maanden",
            12: "years year yr yrs jahr jahre jahren an ans ano anos anno anni jaar "
            "ar lat vuotta лет года 歳 岁",
        },
        "mass": {1: "grams gram g", 1000: "kilograms kg kilos"},
        "length": {1: "millimetres mm", 10: "centimetres cm", 1000: "metres m", 10**6: "km"},
        "miles": {1: "miles mile"},
        "pounds": {1: "lb lbs"},
        "area": {1: "ha hectares"},
        "volume": {1: "ml", 1000: "l litres liters"},
    }.items()
    for size, words in sizes.items()
    for word in words.split()
}

_EARNINGS = r"(?:\w+ ){0,2}(?:income|earnings|pay|salary|wages?|revenue|sales|savings|debt)"
NOTHING = re.compile(
    rf"none|nothing|never|nil|(?:no|nil|without) {_EARNINGS}|keine?s?(?: \w*einkommen)?|nichts"
    r"|aucune?(?: revenu)?|sans revenus?|sin ingresos|ningun[oa]|nada|sem rend\w+|nenhuma?"
    r"|nessun[oa]?(?: reddito)?|geen(?: inkomen)?|ingen(?: inkomst)?"
)
LOSS = re.compile(any_of("loss|losses|negative|verlust|perte"))
WITH_LOSSES = re.compile(rf"\(?\b(?:or|incl\w*\.?) {LOSS.pattern}\)?|^{LOSS.pattern} (?:or|to)\b")
NAME = r"[^\W\d][^\d()\[\]:<>]*?|(?:q|band |group |class |level |[a-z]+ile )\d\d?"

PERIODS = {
    word: names.split()[0]
    for names in (
        "hour hr hourly",
        "day daily",
        "week wk weekly pw p.w",
        "fortnight fortnightly",
        "month mo monthly pcm",
        "year yr annum yearly annual annually pa p.a",
    )
    for word in names.split()
}
PERIOD = re.compile(
    r"(?:(?<!than )\b(?:per|a|an|each|every)\s|/ ?)"
    r"(hour|hr|day|week|wk|fortnight|month|mo|year|yr|annum)\b"
    r"|\b((?:hour|dai|week|fortnight|month|year|annual)ly|annual|pcm|p\.?[aw])\b"
)

# Words that cannot change a number, and words that can but are given no reading.
FILLERS = frozenset(
    "x exactly only just all none no nil but in the per pro par por de da im old age aged "  # noqa: SIM905
    "income gross net brutto netto inclusive incl percent pct "
    "person persons people time times".split()
)
# Units that are never converted. Any other short word beside a small number may be a multiplier.
MEASURES = frozenset(
    "y yo c f sq ft sqft sqm cc oz mg dl mmol mmhg bpm mph kph ppm kw kwh kcal hp fte fpl std "  # noqa: SIM905
    "staff zimmer kinder".split()
)
MEANINGFUL = re.compile(
    rf"{LOSS.pattern}|not|except|excl\w*|outside|minus|debt|deficit|half|quarters?|tens|dozens?"
    r"|hundreds?|thous\w*|grand|trillions?|mil+s"
    r"|mil+[hij]+(?:o|a|er|ar)(?!mp)\w*|[^\w%¤\-+,]"
)

_MONTH = any_of(
    "jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july"
    "|august|september|october|november|december|mrz|mai|okt|dez|janv|fevr?|mars|avr|juin|juil"
    "|aout|ene|abr|ago|dic|gen|mag|giu|lug|set|ott|out|mrt|mei|maj"
)
DATE = re.compile(
    rf"\d+\.?[-/ ]?{_MONTH}\.?(?:[-/ ]\d+)?|{_MONTH}\.?[-/ ]?\d+(?:, \d+)?"
    r"|(?:\d{4}-\d\d-\d\d|\d{1,4}/\d\d?/\d{1,4}|\d\d?\.\d\d?\.\d{2,4})(?:[ t][\d:]+)?"
)
