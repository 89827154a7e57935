"""The items of the built-in personality survey, `bfi`, and sentences on their loadings."""

import pandas as pd

from analysis_lib.presentation.text import format_list

TRAITS = {
    "A": "Agreeableness",
    "C": "Conscientiousness",
    "E": "Extraversion",
    "N": "Neuroticism",
    "O": "Openness",
}
"""The trait of an item, by the first letter of its name."""
STATEMENTS = {
    "A1": "Am indifferent to the feelings of others",
    "A2": "Inquire about others' well-being",
    "A3": "Know how to comfort others",
    "A4": "Love children",
    "A5": "Make people feel at ease",
    "C1": "Am exacting in my work",
    "C2": "Continue until everything is perfect",
    "C3": "Do things according to a plan",
    "C4": "Do things in a half-way manner",
    "C5": "Waste my time",
    "E1": "Don't talk a lot",
    "E2": "Find it difficult to approach others",
    "E3": "Know how to captivate people",
    "E4": "Make friends easily",
    "E5": "Take charge",
    "N1": "Get angry easily",
    "N2": "Get irritated easily",
    "N3": "Have frequent mood swings",
    "N4": "Often feel blue",
    "N5": "Panic easily",
    "O1": "Am full of ideas",
    "O2": "Avoid difficult reading material",
    "O3": "Carry the conversation to a higher level",
    "O4": "Spend time reflecting on things",
    "O5": "Will not probe deeply into a subject",
}
"""From the public-domain International Personality Item Pool, as documented in R's `psych::bfi`."""
REVERSED_ITEMS = ["A1", "C4", "C5", "E1", "E2", "O2", "O5"]
"""The items for which a high rating indicates a low level of the trait."""


def tabulate_items() -> pd.DataFrame:
    """Return each item's trait, statement and keying."""
    items = pd.Index(STATEMENTS, name="Item")
    columns = {
        "Trait": items.str[0].map(TRAITS),
        "Statement": list(STATEMENTS.values()),
        "Keying": ["reversed" if item in REVERSED_ITEMS else "direct" for item in items],
    }
    return pd.DataFrame(columns, items)


def match_traits(loadings: pd.DataFrame) -> pd.Series:
    """Return, by trait letter, the component that has the largest loading for most of its items."""
    return pd.crosstab(loadings.index.str[0], loadings.abs().idxmax(axis=1).array).idxmax(axis=1)


def describe_traits(loadings: pd.DataFrame) -> str:
    """Say how well the rotated components in `loadings` correspond to the traits."""
    components = match_traits(loadings)
    if components.duplicated().any():
        return "Even after rotation, some traits load on the same component."
    match_count = (loadings.abs().idxmax(axis=1) == loadings.index.str[0].map(components)).sum()
    quantifier = "all" if match_count == len(loadings) else f"{match_count} of the"
    return (
        f"After rotation each trait has its own component, and {quantifier} {len(loadings)} items have"
        " their largest loading on their trait's component."
    )


def describe_keying(loadings: pd.DataFrame) -> str:
    """Name each trait's component and its direction, and count the reversed items of opposite sign.

    Return "" unless each trait has its own component in `loadings`.
    """
    components = match_traits(loadings)
    if components.duplicated().any():
        return ""
    labels = []
    opposite_count = 0
    for letter, component in components.sort_values().items():
        trait_loadings = loadings.loc[loadings.index.str[0] == letter, component]
        is_reversed = trait_loadings.index.isin(REVERSED_ITEMS)
        direct_mean = trait_loadings[~is_reversed].mean()
        opposite_count += (trait_loadings[is_reversed] * direct_mean < 0).sum()
        labels.append(f"{'high' if direct_mean > 0 else 'low'} {TRAITS[letter].lower()} on {component}")
    return (
        f"A high score indicates {format_list(labels)}. Of the {len(REVERSED_ITEMS)} reverse-keyed items,"
        f" {opposite_count} load with the opposite sign to their trait's other items, as their wording"
        " predicts."
    )
