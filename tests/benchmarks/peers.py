"""The peers: which are installed, and how a formula gets to each and its answer back."""

import re
import shutil
import subprocess
import time
from importlib.util import find_spec
from typing import ClassVar

import mpmath
import sympy as sp
from formulas import at_point, plain, ranges
from harness import Rising, Unsolved
from sympy.printing.str import StrPrinter


def values_only(_text, values):
    return values


class Program(StrPrinter):
    """A program that is driven through pipes. `SPELLINGS` has a template for each kind of node."""

    COMMAND: ClassVar[list]
    SPELLINGS: ClassVar[dict]
    DONE: str

    def _print(self, node, **settings):
        template = self.SPELLINGS.get(type(node).__name__)
        if template is None:
            return super()._print(node, **settings)
        parts = [node.function, *node.limits[0]] if isinstance(node, sp.Integral | sp.Sum) else node.args
        return template.format(*map(self._print, parts))

    def _print_Tuple(self, entries):
        return self._print(list(entries))

    def spell(self, formula):
        return self.doprint(formula).replace("**", "^")

    def session(self, clock, setup, work, *afterwards, point=None):
        """Time `work` alone, and return the last line that each command `afterwards` prints."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        program = subprocess.Popen(self.COMMAND, text=True, **pipes)

        def run(commands):
            print(commands, self.DONE, sep="\n", file=program.stdin, flush=True)
            lines = []
            for line in program.stdout:
                if line.strip('" \n') == "done":
                    # The kernel's count is exact only once the program waits.
                    time.sleep(0.005)
                    return lines[-1] if lines else ""
                if line.startswith("Is "):
                    print(self.reply(line, point), file=program.stdin, flush=True)
                elif line.strip() and not re.match(r"\d+>>|//", line):
                    lines.append(line.strip())
            raise Unsolved("the program ended")

        try:
            run(setup)
            clock(lambda: run(work), program.pid)
            return [run(command) for command in afterwards]
        finally:
            program.kill()
            program.wait()


class Algebra(Program):
    def solver(self, work, symbols, point, setup="", read=values_only):
        """`work` is code for a closed form or a list of them. It may assume the ranges of `symbols`."""

        def solve(clock):
            commands = self.commands(work, ranges(symbols), point)
            text, values = self.session(clock, setup + commands[0], *commands[1:], point=point)
            if re.search(r"integrate\(|sum\(|limit\(", text):
                raise Unsolved("no closed form")
            return read(text.strip('[]"'), [mpmath.mpf(value) for value in numbers_in(values)])

        return solve

    def closed_form(self, formula, point, template="{}", read=values_only):
        library = self.SUMS if formula.has(sp.Sum) else ""
        return self.solver(
            template.format(self.spell(formula)), formula.atoms(sp.Symbol), point, library, read
        )


class Maxima(Algebra):
    COMMAND: ClassVar = ["maxima", "--very-quiet"]
    SPELLINGS: ClassVar = {
        "Infinity": "inf",
        "NegativeInfinity": "minf",
        "Pi": "%pi",
        "Exp1": "%e",
        "EulerGamma": "%gamma",
        "Abs": "abs({})",
        "polygamma": "psi[{}]({})",
        "loggamma": "log_gamma({})",
        "besseli": "bessel_i({}, {})",
        "besselk": "bessel_k({}, {})",
        "Integral": "integrate({}, {}, {}, {})",
        "Sum": "simplify_sum(sum({}, {}, {}, {}))",
    }
    SUMS, DONE = "load(simplify_sum)$", ""

    def session(self, clock, setup, *commands, point=None):
        # The marker is part of each command, or a question would take it for its reply.
        setup = f"display2d: false$ linel: 999999$ {setup}"
        marked = [f'({command}, print("done"))$' for command in commands]
        return super().session(clock, f'{setup} print("done")$', *marked, point=point)

    def commands(self, work, bounds, point):
        facts = ", ".join(f"{self.spell(low)} < {self.spell(high)}" for low, high in bounds)
        values = ", ".join(f"{name} = {value}" for name, value in point.items())
        return (
            f"assume({facts})$",
            f"answer: errcatch({work})",
            "print(answer)",
            f"print(flatten(errcatch(float(realpart(float(subst([{values}], totaldisrep(answer))))))))",
        )

    def reply(self, question, point):
        """What holds at the test point, where nothing is an integer or equal to anything else."""
        quantity, asks_sign, _ = re.sub(" (positive|negative|zero)", "|", question[3:]).partition("|")
        if not asks_sign:
            return "no;"
        if "nonzero" in question:
            return "nonzero;"
        (value,) = at_point(sp.sympify(quantity.replace("%e", "E").replace("%", "")), point)
        return "positive;" if value > 0 else "negative;"


class Giac(Algebra):
    COMMAND: ClassVar = ["giac"]
    SPELLINGS: ClassVar = {
        "Infinity": "inf",
        "NegativeInfinity": "-inf",
        "Exp1": "exp(1)",
        "EulerGamma": "euler_gamma",
        "Abs": "abs({})",
        "log": "ln({})",
        "gamma": "Gamma({})",
        "loggamma": "ln(Gamma({}))",
        "polygamma": "Psi({1}, {0})",
        "zeta": "Zeta({})",
        "besseli": "BesselI({}, {})",
        "besselk": "BesselK({}, {})",
        "Integral": "integrate({}, {}, {}, {})",
        "Sum": "sum({}, {}, {}, {})",
    }
    SUMS, DONE = "", '"done"'

    def commands(self, work, bounds, point):
        # A second assumption on a symbol replaces the first, and only numbers can be bounds.
        facts = {}
        for low, high in bounds:
            if low.is_number:
                facts.setdefault(high, []).append(f"{high} > {self.spell(low)}")
            elif high.is_number:
                facts.setdefault(low, []).append(f"{low} < {self.spell(high)}")
        values = ", ".join(f"{name} = {value}" for name, value in point.items())
        return (
            "".join(f"assume({' and '.join(both)});" for both in facts.values()) + "0",
            f"answer := {work}:;",
            "string(answer)",
            f"evalf(subst(answer, [{values}]), 14)",
        )


class Pari(Program):
    COMMAND: ClassVar = ["gp", "-q", "-f", "-s", "200M"]
    SPELLINGS: ClassVar = {
        "Pi": "Pi",
        "Exp1": "exp(1)",
        "EulerGamma": "Euler",
        "Abs": "abs({})",
        "factorial": "gamma({} + 1)",
        "loggamma": "lngamma({})",
        "erf": "(1 - erfc({}))",
        "LambertW": "lambertw({})",
    }
    DONE = 'print("done")'

    def solver(self, work, digits):
        def solve(clock):
            setup = f"default(realprecision, {digits});"
            return numbers_in(*self.session(clock, setup, f"answer = (() -> {work})();", "print(answer)"))

        return solve


def numbers_in(text):
    """The entries of a printed number or list, if all are real numbers."""
    entries = re.sub(r"[\[\] ]", "", text).split(",")
    if not all(re.fullmatch(r"-?\d+\.?\d*([eE][-+]?\d+)?", entry) for entry in entries):
        raise Unsolved(text)
    return entries


def by_python(work, formula, point, read=values_only):
    def solve(clock):
        answer = clock(lambda: work(formula))
        return read(str(answer), at_point(answer, point))

    return solve


def by_sympy(work, formula, point, read=values_only):
    """SymPy's symbols are real or positive, as they cannot carry a range."""
    return lambda clock: by_python(work, plain(formula), point, read)(clock)


def by_mpmath(work, digits):
    """`work` is a solver, which is run at rising working precisions."""
    return Rising(mpmath.workdps(precision)(work) for precision in precisions(digits))


def by_pari(code, digits):
    return Rising(PARI.solver(code, precision) for precision in precisions(digits))


def precisions(digits):
    """A peer has no guarantee of its digits, so it runs at the lowest of these at which it is right."""
    return [digits, digits + 5, *(int(digits * factor) + 10 for factor in (1, 1.5, 2, 3, 4))]


def integrators(formula, point):
    """The peers that can do the integrals and sums of a formula in closed form."""
    return {
        "SymPy": by_sympy(lambda posed: posed.doit(), formula, point),
        "Maxima": MAXIMA.closed_form(formula, point),
        "giac": GIAC.closed_form(formula, point),
    }


def simplifiers(formula, point, read):
    """Each peer's ways to simplify. `read` judges the printed answer and its value."""
    ways = (
        "fullratsimp({})",
        "radcan({})",
        "trigsimp(trigexpand({}))",
        "radcan(exponentialize({}))",
        "factor(minfactorial(makefact({})))",
    )
    return {
        "SymPy": by_sympy(lambda posed: sp.simplify(posed.doit()), formula, point, read),
        "Maxima": [MAXIMA.closed_form(formula, point, way, read) for way in ways],
        "giac": [
            GIAC.closed_form(formula, point, way, read)
            for way in ("simplify({})", "simplify(hyp2exp({}))", "factor({})")
        ],
    }


MAXIMA, GIAC, PARI = Maxima(), Giac(), Pari()
PROGRAMS = {"Maxima": MAXIMA, "giac": GIAC, "PARI": PARI}
LIBRARIES = {"SymPy": "sympy", "mpmath": "mpmath", "EinsteinPy": "einsteinpy"}
INSTALLED = [name for name, module in LIBRARIES.items() if find_spec(module)] + [
    name for name, program in PROGRAMS.items() if shutil.which(program.COMMAND[0])
]
