"""Number formatting, shared by sentences, tables and figure labels."""

import math


def format_number(value: float, digits: int = 3) -> str:
    """Format `value` to `digits` significant digits, in scientific notation if very large or small."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    return format_fixed(value, max(0, digits - 1 - math.floor(math.log10(abs(value)))))


def format_fixed(value: float, decimals: int, sign: str = "") -> str:
    """Format `value` to `decimals` places with a Unicode minus. `sign` is the format spec's sign option."""
    if not math.isfinite(value):
        return format_number(value)
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def format_percent(proportion: float, decimals: int = 0) -> str:
    """Format `proportion` as a percentage, without rounding an interior value to 0% or 100%."""
    step = 10.0**-decimals
    if 1e-12 < proportion < step / 200:
        return f"under {step:g}%"
    if 1 - step / 200 <= proportion < 1 - 1e-12:
        return f"over {100 - step:g}%"
    return format_fixed(100 * proportion, decimals) + "%"
