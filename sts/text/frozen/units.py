"""This module lists units and currencies by their symbols, codes and names."""

from collections.abc import Iterator
from typing import NamedTuple


class Unit(NamedTuple):
    """A value in this unit is `value * size + offset` in its dimension's base unit."""

    dimension: str
    size: float = 1.0
    offset: float = 0.0


NUMBER = Unit("")
CURRENCY = "currency "  # Each currency is a dimension of its own, as none has a fixed rate.

_PREFIXES = (
    ("", "", 1.0), ("n", "nano", 1e-9), ("μ", "micro", 1e-6), ("u", "micro", 1e-6),
    ("m", "milli", 1e-3), ("c", "centi", 0.01), ("k", "kilo", 1e3), ("M", "mega", 1e6),
    ("G", "giga", 1e9), ("T", "tera", 1e12), ("P", "peta", 1e15),
)  # fmt: skip
# The dimension, the size, the prefixes that are in use, the symbols and the names.
_METRIC = (
    ("length", 1, "nμumck", "m", "metre meter"),
    ("mass", 1, "nμumk", "g", "gram gramme"),
    ("volume", 1, "μumc", "l L", "litre liter"),
    ("time", 1, "nμum", "s sec", "second"),
    ("data", 8, "kMGTP", "B iB", "byte"),
    ("data", 1, "kMGT", "b bit", "bit"),
    ("data rate", 8, "kMG", "B/s Bps", "bytepersecond"),
    ("data rate", 1, "kMG", "bps b/s bit/s", "bitpersecond"),
    ("frequency", 1, "kMGT", "Hz", "hertz"),
    ("power", 1, "mkMGT", "W", "watt"),
    ("energy", 3600, "kMGT", "Wh", "watthour"),
    ("energy", 1, "kMG", "J", "joule"),
    ("energy", 4.184, "k", "cal", "calorie"),
    ("voltage", 1, "mk", "V", "volt"),
    ("current", 1, "μm", "A", "amp ampere"),
    ("charge", 1, "m", "Ah", "amphour"),
    ("resistance", 1, "kM", "Ω", "ohm"),
    ("force", 1, "k", "N", "newton"),
    ("pressure", 1, "kMG", "Pa", "pascal"),
    ("substance", 1, "μm", "mol", "mole"),
)
_DAY = 86_400
# Spellings are written without their spaces, and one of over two letters may also take an s.
_OTHERS: dict[str, dict[str, float]] = {
    "": {
        "% percent pct": 0.01,
        "‰": 1e-3,
        "k K": 1e3,
        "m M mn mil": 1e6,
        "b B bil bln": 1e9,
        "tn": 1e12,
    },
    "time": {"m min minute": 60, "h hr hrs hour": 3600, "d day": _DAY, "wk week": 7 * _DAY},
    "calendar": {"month": 1, "yr yrs year": 12, "decade": 120, "century centuries": 1200},
    "morning": {"am a.m": 1},
    "afternoon": {"pm p.m": 1},
    "common era": {"AD CE": 1},
    "before the common era": {"BC BCE": 1},
    "length": {
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard": 0.9144,
        "mi mile": 1609.344,
    },
    "area": {
        "m2 sqm squaremetre squaremeter": 1,
        "ft2 sqft squarefeet squarefoot": 0.092903,
        "km2 sqkm squarekilometre squarekilometer": 1e6,
        "sqmi squaremile": 2_589_988,
        "acre": 4046.86,
        "ha hectare": 1e4,
    },
    "volume": {
        "m3 cubicmetre cubicmeter": 1e3,
        "cc cm3": 1e-3,
        "gal gallon": 3.78541,
        "tsp teaspoon": 0.005,
        "tbsp tablespoon": 0.015,
        "cup": 0.24,
        "pint": 0.473176,
        "quart": 0.946353,
        "floz fluidounce": 0.0295735,
    },
    "mass": {
        "mcg": 1e-6,
        "kilo kgs": 1e3,
        "t ton tonne": 1e6,
        "oz ounce": 28.3495,
        "lb lbs pound": 453.592,
    },
    "speed": {
        "km/h kph kmh kmph kmperhour kilometreperhour kilometerperhour": 1,
        "mph mileperhour": 1.609344,
        "m/s metrepersecond meterpersecond": 3.6,
        "knot": 1.852,
    },
    "frequency": {"rpm": 1 / 60},
    "power": {"hp horsepower": 745.7},
    "pressure": {"psi": 6894.76, "bar": 1e5, "hPa mbar": 100, "atm": 101_325, "mmHg": 133.322},
    "angle": {"° deg degree": 1, "rad radian": 57.29578},
    "screen": {"px pixel": 1},
    "type": {"pt": 1},
}
_TEMPERATURES = {
    "C celsius centigrade": Unit("temperature", 1, 273.15),
    "F fahrenheit": Unit("temperature", 5 / 9, 459.67 * 5 / 9),
    "K kelvin": Unit("temperature"),
}
_CURRENCIES = """
    USD $ US$ dollar usdollar buck, CAD $ C$ CA$ dollar canadiandollar,
    AUD $ A$ AU$ dollar australiandollar, NZD $ NZ$ dollar, HKD $ HK$ dollar, SGD $ S$ dollar,
    EUR € euro, GBP £ pound poundsterling sterling quid, JPY ¥ yen, CNY ¥ RMB yuan renminbi,
    INR ₹ Rs rupee, PKR Rs rupee, CHF franc swissfranc, RUB ₽ rouble ruble, KRW ₩ won,
    BRL R$ reais, MXN $ peso, ARS $ peso, PHP ₱ peso, TRY ₺ lira, ILS ₪ shekel, ZAR rand,
    SEK kr krona kronor, NOK kr krone kroner, DKK kr krone kroner, PLN zł zloty, CZK koruna,
    HUF forint, UAH ₴ hryvnia, THB ฿ baht, VND ₫ dong, NGN ₦ naira, IDR Rp rupiah, MYR ringgit,
    AED dirham, SAR riyal, KES shilling, BTC ₿ bitcoin, ETH ether
"""
_HUNDREDTHS = {"¢ cent": "USD EUR CAD AUD", "p penny pence": "GBP"}


def _listed() -> Iterator[tuple[str, Unit]]:
    for dimension, size, letters, symbols, names in _METRIC:
        for letter, prefix, factor in (each for each in _PREFIXES if each[0] in letters):
            unit = Unit(dimension, size * factor)
            yield " ".join(letter + symbol for symbol in symbols.split()), unit
            yield " ".join(prefix + name for name in names.split()), unit
    yield "KB", Unit("data", 8e3)
    for dimension, units in _OTHERS.items():
        yield from ((spellings, Unit(dimension, size)) for spellings, size in units.items())
    for spellings, unit in _TEMPERATURES.items():
        degrees = ("", "°", "deg", "degree", "degrees")
        yield " ".join(each + name for each in degrees for name in spellings.split()), unit
        yield "° deg degree", unit
    for spellings in _CURRENCIES.split(","):
        yield spellings, Unit(CURRENCY + spellings.split()[0])
    for spellings, codes in _HUNDREDTHS.items():
        yield from ((spellings, Unit(CURRENCY + code, 0.01)) for code in codes.split())


def _tables() -> tuple[dict[str, frozenset[Unit]], ...]:
    exact: dict[str, frozenset[Unit]] = {}
    folded: dict[str, frozenset[Unit]] = {}
    for spellings, unit in _listed():
        for spelling in spellings.split():
            forms = {spelling}
            if len(spelling) > 2 and spelling.isalpha() and spelling.islower():
                plural = spelling.replace("per", "sper", 1)
                forms |= {spelling + "s", plural, plural.replace("perhour", "anhour")}
            for form in forms:
                exact[form] = exact.get(form, frozenset()) | {unit}
                if len(form) > 1 and form not in ("AD", "TRY", "Ah"):  # These are also words.
                    folded[form.lower()] = folded.get(form.lower(), frozenset()) | {unit}
    return exact, folded


_EXACT, _FOLDED = _tables()
LOWER_CASED_SPELLINGS = frozenset(_FOLDED)


def units_spelled(spelling: str) -> frozenset[Unit]:
    """Return what a spelling without its spaces may stand for: `pound` is a mass or money.

    Case counts where it is right for some unit, so `Mb` is not `MB`, and `mb` may be either.
    """
    return _EXACT.get(spelling) or _FOLDED.get(spelling.lower(), frozenset())


def is_money(units: frozenset[Unit]) -> bool:
    """Tell whether any of the units is a currency."""
    return any(unit.dimension.startswith(CURRENCY) for unit in units)
