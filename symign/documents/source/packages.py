"""What common packages define, in plain LaTeX. An author's own definition replaces any of these."""


def _each(names: str, definition: str) -> str:
    return "".join(
        f"\\NewDocumentCommand\\{name}{definition}".replace("NAME", name) for name in names.split()
    )


def _fenced(names: str, left: str, right: str) -> str:
    return _each(names, rf"{{s o m}}{{\left{left} #3 \right{right}}}")


def _derivative(names: str, d: str) -> str:
    power = r"\IfNoValueTF{#2}{}{^{#2}}"
    bare, applied = rf"\frac{{{d}{power}}}{{{d} #3{power}}}", rf"\frac{{{d}{power} #3}}{{{d} #4{power}}}"
    plain = rf"\IfNoValueTF{{#4}}{{{bare}}}{{{applied}}}"
    return _each(
        names, rf"{{s o m g g}}{{\IfNoValueTF{{#5}}{{{plain}}}{{\frac{{{d}^2 #3}}{{{d} #4 {d} #5}}}}}}"
    )


_ALWAYS = [
    _each("xspace protect relax allowbreak displaybreak nobreak mathstrut strut hfill long", "{}{}"),
    _each("bgroup egroup aftergroup nonscript", "{}{}"),
    _each("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge", "{}{}"),
    _each("color", "{o m}{}"),
    _each("vspace phantom hphantom vphantom index", "{s m}{}"),
    _each("textcolor colorbox", "{o m m}{#3}"),
    _each("smash mathclap mathllap mathrlap lefteqn shoveleft shoveright bbox hyperref", "{o m}{#2}"),
    _each("texorpdfstring hyperlink hypertarget", "{m m}{#2}"),
    _each("mathchoice", "{m m m m}{#1}"),
    _each("lt", "{}{<}"),
    _each("gt", "{}{>}"),
    _each("cr", r"{}{\\}"),
    _each("vcentcolon", "{}{:}"),
    _fenced("abs", "|", "|"),
    _fenced("norm", r"\|", r"\|"),
    _derivative("dv", r"\mathrm{d}"),
    _derivative("pdv", r"\partial"),
]
_PHYSICS = [
    _derivative("derivative", r"\mathrm{d}"),
    _derivative("partialderivative pderivative", r"\partial"),
    _derivative("fdv", r"\delta"),
    _each("dd differential", r"{o g}{\,\mathrm{d}\IfNoValueTF{#1}{}{^{#1}}\IfNoValueTF{#2}{}{ #2}}"),
    _each("qty quantity", r"{g}{\IfNoValueTF{#1}{}{\left\{#1\right\}}}"),
    _fenced("pqty", "(", ")"),
    _fenced("bqty", "[", "]"),
    _fenced("Bqty", r"\{", r"\}"),
    _fenced("vqty absolutevalue", "|", "|"),
    _fenced("eval evaluated", ".", "|"),
    _fenced("expval ev", r"\langle", r"\rangle"),
    _each("order", r"{m}{O\left(#1\right)}"),
    _each("vb vectorbold", r"{s m}{\mathbf{#2}}"),
    _each("va", r"{s m}{\vec{#2}}"),
    _each("vu", r"{s m}{\hat{\mathbf{#2}}}"),
    _each("grad", r"{}{\nabla}"),
    _each("tr Tr rank erf", r"{}{\operatorname{NAME}}"),
    _each("pmqty", r"{m}{\begin{pmatrix}#1\end{pmatrix}}"),
    _each("bmqty", r"{m}{\begin{bmatrix}#1\end{bmatrix}}"),
    _each("vmqty mdet", r"{m}{\begin{vmatrix}#1\end{vmatrix}}"),
    _each("qq qqtext", r"{s m}{\quad\text{#2}\quad}"),
    _each("qc qcomma", r"{}{,\quad}"),
    *(
        _each(f"q{word}", rf"{{}}{{\quad\text{{{word}}}\quad}}")
        for word in ("and", "or", "if", "for", "since")
    ),
    *(
        rf"\let\bare{name}\{name}"
        + _each(name, r"{o}{\bareNAME\IfNoValueTF{#1}{}{\@ifnextchar({^{#1}}{[#1]}}}")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "log", "ln")
    ),
]
_COMMATH = [
    _derivative("od tod dod", r"\mathrm{d}"),
    _derivative("pd tpd dpd", r"\partial"),
    _each("dif", r"{}{\,\mathrm{d}}"),
    _fenced("del intoo", "(", ")"),
    _fenced("sbr intcc", "[", "]"),
    _fenced("intoc", "(", "]"),
    _fenced("intco", "[", ")"),
    _fenced("cbr set", r"\{", r"\}"),
    _fenced("envert", "|", "|"),
    _fenced("enVert", r"\|", r"\|"),
    _fenced("eval", ".", "|"),
]

PRELUDE = "".join(_ALWAYS)
PACKAGES = {"physics": "".join(_PHYSICS), "commath": "".join(_COMMATH)}
