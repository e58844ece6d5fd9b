"""The ways in which authors define macros."""

import re
from collections.abc import Callable
from typing import NamedTuple

from symign.documents.source.stream import BrokenError, Piece, Stream, text_of


class Parameter(NamedTuple):
    """How an argument is taken: m(andatory), o(ptional), g(roup if any), s(tar), u(ntil) or l(iteral)."""

    kind: str
    tokens: tuple[str, ...] = ()


class Macro(NamedTuple):
    """The body holds tokens and argument numbers. An alias stands for what TeX itself means by a token."""

    parameters: tuple[Parameter, ...]
    body: tuple[str | int, ...]
    is_alias: bool = False


NO_VALUE = "\\NoValue"
Definitions = dict[str, Macro]


def _body(pieces: list[Piece]) -> tuple[str | int, ...]:
    body: list[str | int] = []
    after_hash = False
    for piece in pieces:
        if after_hash and piece.text in "123456789":
            body[-1] = int(piece.text) - 1
        elif not (after_hash and piece.text == "#"):
            body.append(piece.text)
        after_hash = piece.text == "#" and not after_hash
    return tuple(body)


def _texts(pieces: list[Piece]) -> tuple[str, ...]:
    return tuple(piece.text for piece in pieces)


def _name(stream: Stream) -> str:
    stream.accept("*")
    return text_of(stream.argument())


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    count = text_of(stream.optional() or []) or "0"
    if not re.fullmatch("[0-9]", count):
        raise BrokenError("a macro takes up to 9 arguments")
    default = stream.optional()
    first = [] if default is None else [Parameter("o", _texts(default))]
    return (*first, *[Parameter("m")] * (int(count) - len(first)))


def _command(stream: Stream) -> Definitions:
    return {_name(stream): Macro(_counted(stream), _body(stream.argument()))}


def _environment(stream: Stream) -> Definitions:
    name = _name(stream)
    opening = Macro(_counted(stream), _body(stream.argument()))
    return {f"\\begin {name}": opening, f"\\end {name}": Macro((), _body(stream.argument()))}


def _plain(stream: Stream) -> Definitions:
    name = stream.single()
    pattern: list[Piece] = []
    while stream.peek(past_spaces=False) not in ("{", "}", "") and (piece := stream.take()):
        pattern.append(piece)
        if len(pattern) > 60:
            stream.put(pattern)
            raise BrokenError("a definition has no body")
    parameters: list[Parameter] = []
    for part in _body(pattern):
        if isinstance(part, int):
            parameters.append(Parameter("m"))
        elif parameters and parameters[-1].kind != "l":
            parameters[-1] = Parameter("u", (*parameters[-1].tokens, part))
        elif part != " ":
            parameters.append(Parameter("l", (part,)))
    return {name.text if name else "": Macro(tuple(parameters), _body(stream.argument()))}


def _document_command(stream: Stream) -> Definitions:
    name, signature = _name(stream), _texts(stream.argument())
    body = _body(stream.argument())
    parameters = []
    for match in re.finditer(r"[OG]\{([^{}]*)\}|[^\s+!]", "".join(signature)):
        kind = match[0][0].lower()
        if kind not in "mogs":
            return {name: Macro((), (name,), is_alias=True)}
        default = (NO_VALUE,) if match[1] is None else tuple(re.findall(r"\\[a-zA-Z]+|\\?.", match[1]))
        parameters.append(Parameter(kind, default))
    return {name: Macro(tuple(parameters), body)}


def _operator(stream: Stream) -> Definitions:
    return {_name(stream): Macro((), ("\\operatorname", "{", *_body(stream.argument()), "}"))}


def _delimiters(stream: Stream, has_body: bool = False) -> Definitions:
    name = _name(stream)
    parameters = _counted(stream) if has_body else (Parameter("m"),)
    left, right = _texts(stream.argument()) or (".",), _texts(stream.argument()) or (".",)
    inside = _body(stream.argument()) if has_body else (0,)
    shifted = [part + 2 if isinstance(part, int) else part for part in inside if part != "\\delimsize"]
    body = ("\\left", *left, *shifted, "\\right", *right)
    return {name: Macro((Parameter("s"), Parameter("o"), *parameters), body)}


def _table(*rows: tuple[str, Callable[[Stream], Definitions]]) -> dict[str, Callable[[Stream], Definitions]]:
    return {"\\" + name: reader for names, reader in rows for name in names.split()}


DEFINERS = _table(
    ("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd", _command),
    ("newenvironment renewenvironment", _environment),
    ("def gdef edef xdef", _plain),
    ("NewDocumentCommand RenewDocumentCommand", _document_command),
    ("DeclareDocumentCommand ProvideDocumentCommand", _document_command),
    ("DeclareMathOperator", _operator),
    ("DeclarePairedDelimiter", _delimiters),
    ("DeclarePairedDelimiterX", lambda stream: _delimiters(stream, has_body=True)),
)
