"""Any text, in ASCII that pdflatex prints with no package."""

import re
import unicodedata

from olframe.results.labels import pieces

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
_SIGNS = {
    "±": "pm", "×": "times", "÷": "div", "·": "cdot", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx",
    "∞": "infty", "√": "surd", "→": "rightarrow", "←": "leftarrow", "↑": "uparrow", "↓": "downarrow",
    "∈": "in", "∂": "partial", "∇": "nabla", "∑": "Sigma", "ℓ": "ell", "µ": "mu", "ϵ": "epsilon", "ϕ": "phi",
}  # fmt: skip
_MATHS = {
    **{
        chr(first + at): f"\\{name}" if len(name) > 1 else rf"\mathrm{{{name}}}"
        for first, names in ((ord("α"), _GREEK), (ord("Α"), _CAPITALS))
        for at, name in enumerate(names.split())
    },
    **{sign: f"\\{name}" for sign, name in _SIGNS.items()},
    **{digit: f"{{}}^{at}" for at, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{digit: f"{{}}_{at}" for at, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"−": "-", "†": r"{}^\dagger", "‡": r"{}^\ddagger", "°": r"{}^\circ"},
}
_TEXT = {
    **{special: "\\" + special for special in "&%$#_{}"},
    # After a row's \\, a bracket or a star would be read as an option of it.
    **{special: f"{{{special}}}" for special in "[]*"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"`": r"\textasciigrave{}", "'": "{'}", '"': r'\texttt{"}'},
    **{
        "–": r"\textendash{}",
        "—": r"\textemdash{}",
        "‘": "`",
        "’": "'",
        "“": "``",
        "”": "''",
        "…": r"\dots{}",
    },
    **{
        letter: rf"\{name}{{}}"
        for letter, name in zip("ßæÆœŒøØłŁı", "ss ae AE oe OE o O l L i".split(), strict=True)  # noqa: SIM905
    },
    "\xa0": "~",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def _character(one: str) -> str:
    """A character that TeX's own fonts lack is given by its code point."""
    if one in _TEXT or one.isascii():
        return _TEXT.get(one, one)
    if one in _MATHS:
        return f"${_MATHS[one]}$"
    parts = unicodedata.normalize("NFD", one)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"{{[}}U+{ord(one):04X}{{]}}"


def _text(text: str) -> str:
    parted = re.split(r"(?<=-)(?=-)|(?<=,)(?=,)", unicodedata.normalize("NFC", text))  # or they would join
    return "{}".join("".join(map(_character, part)) for part in parted)


def _formula(maths: str) -> str:
    def mended(found: re.Match[str]) -> str:
        one = found[0]
        return f"{_MATHS[one]} " if one in _MATHS else rf"\mbox{{{_character(one)}}}"

    return "${}$".format(re.sub(r"[^\0-~]|(?<!\\)[%&#]", mended, maths))


def tex(text: str) -> str:
    r"""Text that LaTeX prints as it stands, but for the mathematics of a label.

    >>> print(tex("$x_1$ --a, η é"))
    \$x\_1\$ -{}-a, $\eta$ \'{e}
    """
    return "".join(_formula(part) if at % 2 else _text(part) for at, part in enumerate(pieces(text)))
