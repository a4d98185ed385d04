"""What a catalogue's name says that a model is. These rules are model-labelled: nobody checked each mesh."""

import re

# The first that matches wins. None: it sounds like furniture of ours, and is not.
_GROUPS: dict[str, str | None] = {
    r"(deck|beach|relax|high|ryokan|bar) chair|(baby|day|mezzanine) bed|opened|armchair ottoman"
    r"|(changing|dressing|technical|pool|football) table|table tennis|(corner|shelves|sink) cabinet"
    r"|(double )?vanity|(street|outdoor|wall|ceiling|pendant|chandelier) lamp|toilet (paper|brush)"
    r"|plant box|corner bathtub|tv remote|bar stool|ceiling fan|television cabinet": None,
    r"desk lamp|lamp": "lamp",
    r"table fan": "other",
    r"bedside table|night ?stand": "nightstand",
    r"stool": "stool",
    r"(corner|l-shaped|sectional) sofa": "corner sofa",
    r"sofa|couch": "sofa",
    r"(arm)?chair": "chair",
    r"bed": "bed",
    r"desk": "desk",
    r"table": "table",
    r"bookcase|bookshelf": "bookshelf",
    r"wardrobe": "wardrobe",
    r"dresser|^chest$|chest of drawers": "dresser",
    r"tv (stand|unit)": "tv stand",
    r"cabinet|cupboard|sideboard": "cabinet",
    r"shelves": "rack",
    r"fridge|refrigerator": "fridge",
    r"washing machine|dryer machine|dishwasher|freezer|safe": "appliance",
    r"large stove": "stove",
    r"toilets?|bidet": "toilet",
    r"bath|bathtub": "bath",
    r"washbasin": "basin",
    r"radiator": "radiator",
    r"puff|pouf|ottoman|piano bench": "ottoman",
    r"dustbin|trash ?can|bin|clothes basket": "bin",
    r"plant|ficus|yucca|orchids|tulips|flowers|bonsai|lily|spathiphyllum": "plant",
    r"backpack|handbag|briefcase|suitcase|cardboard box|crate|basket|teddy bear|guitar|piano|fan|speaker"
    r"|treadmill|indoor bike|bicycle|stroller|ladder|clothes (rack|horse)|hanging clothes|water cooler"
    r"|printer|microwave|small oven|coffee (machine|maker|brewer)|blender|mixer|toaster|extinguisher|vase"
    r"|stereo|imac|aquarium|helmet|sneakers|rocking horse|water heater|white board|fireplace": "other",
}


def group_of(name: str) -> str | None:
    """The folder that a model of this name would be in."""
    return next((group for words, group in _GROUPS.items() if re.search(rf"\b({words})\b", name, re.I)), None)
