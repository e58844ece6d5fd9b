"""Metrics, connections, curvature, volumes and distances. The truth is quadrature or finite differences."""

from importlib import import_module
from itertools import combinations_with_replacement, product

import mpmath
import sympy as sp
from formulas import at_point, by_quadrature, function, plain
from harness import FIRST, HELD_OUT, LATER, Task
from peers import GIAC, MAXIMA, by_python, by_sympy, integrators
from sympy import acos, acosh, exp, factorial, gamma, log, oo, pi, sin, sqrt

import symign as si

a, b, x = (si.Parameter(name, 0, oo) for name in "abx")
m, y, u = si.Parameter("m"), si.Parameter("y"), si.Parameter("u", 0, 1)
k = sp.Symbol("k", integer=True, nonnegative=True)
POINT = {"a": "13/5", "b": "7/4", "m": "1/3", "u": "2/7"} | {f"x{i}": f"{i + 2}/31" for i in range(6)}

# The density, its variable with its range, and its parameters.
DENSITIES = {
    LATER: {
        "normal": (exp(-((y - m) ** 2) / (2 * b**2)) / (b * sqrt(2 * pi)), (y, -oo, oo), [m, b]),
        "gamma": (b**a * x ** (a - 1) * exp(-b * x) / gamma(a), (x, 0, oo), [a, b]),
        "Cauchy": (b / (pi * (b**2 + (y - m) ** 2)), (y, -oo, oo), [m, b]),
        "Poisson": (a**k * exp(-a) / factorial(k), (k, 0, oo), [a]),
    },
    HELD_OUT: {
        "inverse gamma": (b**a * x ** (-a - 1) * exp(-b / x) / gamma(a), (x, 0, oo), [a, b]),
        "Lomax": (a * b**a / (b + x) ** (a + 1), (x, 0, oo), [a, b]),
    },
}
# The probabilities of a model in u, for its volume and Jeffreys' prior.
TABLES = {
    LATER: {"coin": [u, 1 - u], "Hardy–Weinberg": [u**2, 2 * u * (1 - u), (1 - u) ** 2]},
    HELD_OUT: {
        "a split outcome": [u, u * (1 - u), (1 - u) ** 2 / 3, 2 * (1 - u) ** 2 / 3],
        "squared chance": [u**2, 1 - u**2],
    },
}


def positive(size):
    return [si.Parameter(f"x{i}", 0, oo) for i in range(size)]


def categorical(size):
    shares = []
    for i in range(size):
        shares.append(si.Parameter(f"x{i}", 0, 1 - sum(shares)))
    return sp.diag(*(1 / p for p in shares)) + sp.ones(size) / (1 - sum(shares)), shares


def hessian(curvature, sign, size):
    """The Hessian of Σ f(x_i) ± f(Σ x_i), from the second derivative of f."""
    axes = positive(size)
    return sp.diag(*map(curvature, axes)) + sign * sp.ones(size) * curvature(sum(axes)), axes


def bivariate_normal():
    _, _, s, t, r = axes = [si.Parameter(f"x{i}", 0, 1) for i in range(5)]
    means = sp.Matrix([[1 / s**2, -r / (s * t)], [-r / (s * t), 1 / t**2]])
    spread = sp.Matrix(
        [
            [(2 - r**2) / s**2, -(r**2) / (s * t), -r / s],
            [-(r**2) / (s * t), (2 - r**2) / t**2, -r / t],
            [-r / s, -r / t, (1 + r**2) / (1 - r**2)],
        ]
    )
    return sp.diag(means, spread) / (1 - r**2), axes


def diagonal(entries):
    axes = [si.Parameter(f"x{i}", 0, 1) for i in range(entries.__code__.co_argcount)]
    return sp.diag(*entries(*axes)), axes


METRICS = {
    FIRST: {
        "categorical, 3": categorical(3),
        "categorical, 5": categorical(5),
        "bivariate normal, 5": bivariate_normal(),
        "Dirichlet, 3": hessian(lambda t: sp.polygamma(1, t), -1, 3),
        "square roots, 3": hessian(lambda t: 1 / sqrt(t), 1, 3),
    },
    LATER: {
        "normal, 2": diagonal(lambda _, s: (1 / s**2, 2 / s**2)),
        "sphere, 3": diagonal(lambda s, t, _: (1, sin(s) ** 2, sin(s) ** 2 * sin(t) ** 2)),
    },
    HELD_OUT: {
        "log barrier, 4": hessian(lambda t: 1 / (1 + t) ** 2, 1, 4),
        "warped, 3": diagonal(lambda s, t, _: (1 + s**2, exp(2 * s), (s + t) ** 2)),
    },
}


@mpmath.workdps(40)
def gamma_distance(first, second):
    """By Clairaut's relation: in the shape t and the log mean v, ds² = (ψ′(t) − 1/t) dt² + t dv².

    The shape must rise along the geodesic.
    """

    def along(rate, c):
        span = [first[0], second[0]]
        return mpmath.quad(
            lambda t: rate(t) * mpmath.sqrt((mpmath.psi(1, t) - 1 / t) / (1 - c**2 / t)),
            span,
            method="gauss-legendre",
        )

    rise = mpmath.log(mpmath.mpf(second[0] * first[1]) / (second[1] * first[0]))
    c = mpmath.findroot(lambda c: along(lambda t: c / t, c) - rise, (0.5, 0.6))
    return [along(lambda _: 1, c)]


# The family, two points, the digits, and the distance by a textbook formula.
DISTANCES = {
    LATER: [
        ("normal", [0, 1], [2, 3], 30, sqrt(2) * acosh(2)),
        ("bernoulli", [0.1], [0.7], 30, 2 * acos(sqrt(7) / 10 + sqrt(27) / 10)),
        ("gamma", [2, 3], [7, 8], 20, None),
    ],
    HELD_OUT: [
        ("cauchy", [0, 1], [3, 2], 30, acosh(sp.Rational(7, 2)) / sqrt(2)),
        ("gamma", [3, 1], [9, 2], 30, None),
    ],
}


def fisher_metric(group, name, density, span, parameters):
    pairs = list(combinations_with_replacement(parameters, 2))
    total, logarithm = sp.Sum if span[0] == k else sp.Integral, sp.expand_log(log(density), force=True)

    def work(formula):
        variable = sp.Symbol("z", integer=True) if span[0] == k else sp.Symbol("z", real=True)
        model = si.Model(
            formula.xreplace({span[0]: variable}), (variable, *span[1:]), parameters, discrete=span[0] == k
        )
        metric = si.Geometry(model).metric
        return [metric[parameters.index(i), parameters.index(j)] for i, j in pairs]

    def truth():
        scores = (total(density * logarithm.diff(i) * logarithm.diff(j), span) for i, j in pairs)
        return [mpmath.chop(value, 1e-25) for value in by_quadrature(sp.Tuple(*scores), POINT)]

    # The mean of the Hessian is the easier form.
    posed = sp.Tuple(*(total(-density * logarithm.diff(i, j), span) for i, j in pairs))
    return Task(
        "Fisher metric", name, group, truth, by_python(work, density, POINT), integrators(posed, POINT)
    )


def volumes(group, name, weights):
    element = sqrt(sp.factor(sum(weight.diff(u) ** 2 / weight for weight in weights)))
    w = si.Parameter("w", 0, 1)
    volume = sp.Integral(element.xreplace({u: w}), (w, 0, 1))
    for kind, method, posed in (
        ("volume", si.Geometry.volume, volume),
        ("Jeffreys prior", si.Geometry.jeffreys_prior, element / volume),
    ):
        ours = by_python(
            lambda table, ask=method: ask(si.Geometry(si.Model.finite(table, [u]))), weights, POINT
        )
        yield Task(
            kind, name, group, lambda f=posed: by_quadrature(f, POINT), ours, integrators(posed, POINT)
        )


@mpmath.workdps(50)
def by_differences(metric, coordinates):
    """The symbols Γ^h_ij in the order of their indices, and the scalar curvature."""
    n, step = len(coordinates), mpmath.mpf(10) ** -12
    g, axes = function(plain(metric), *map(plain, coordinates)), range(n)

    def rates(field, at):
        moved = [[[v + s * step * (i == h) for i, v in enumerate(at)] for s in (1, -1)] for h in axes]
        return [(field(*up) - field(*down)) / (2 * step) for up, down in moved]

    def symbols(*at):
        """Γ^h_ij at row h and column i·n + j."""
        d = rates(g, at)
        first = [[(d[i][j, h] + d[j][i, h] - d[h][i, j]) / 2 for i in axes for j in axes] for h in axes]
        return g(*at) ** -1 * mpmath.matrix(first)

    at = at_point(coordinates, POINT, 50)
    c, d, inverse = symbols(*at), rates(symbols, at), g(*at) ** -1

    def riemann(h, i, j, l):
        square = sum(c[h, j * n + s] * c[s, l * n + i] - c[h, l * n + s] * c[s, j * n + i] for s in axes)
        return d[j][h, l * n + i] - d[l][h, j * n + i] + square

    scalar = sum(inverse[i, l] * riemann(j, i, j, l) for i, j, l in product(axes, repeat=3))
    return {"Christoffel symbols": [mpmath.chop(one, 1e-18) for one in c], "scalar curvature": [scalar]}


def by_symign(kind, metric, coordinates):
    def solve(clock):
        def work():
            geometry = si.Geometry.from_metric(metric, coordinates)
            return geometry.scalar_curvature() if kind == "scalar curvature" else geometry.christoffel()

        answer = clock(work)
        return at_point(answer if kind == "scalar curvature" else answer.as_array().tolist(), POINT)

    return solve


def by_einsteinpy(kind, metric, coordinates):
    def solve(clock):
        library = import_module("einsteinpy.symbolic")
        rows, axes = plain(metric).tolist(), list(map(plain, coordinates))
        if kind == "scalar curvature":
            return at_point(
                clock(lambda: library.RicciScalar.from_metric(library.MetricTensor(rows, axes)).expr), POINT
            )
        symbols = clock(lambda: library.ChristoffelSymbols.from_metric(library.MetricTensor(rows, axes)))
        return at_point(symbols.tensor().tolist(), POINT)

    return solve


def by_definition(kind, metric, coordinates):
    """The textbook formulas in SymPy, unsimplified. That is far faster than `sympy.diffgeom`."""

    def work(g):
        at, inverse, axes = list(map(plain, coordinates)), g.inv("LU"), range(g.rows)
        d = [g.diff(one) for one in at]
        c = {
            (h, i, j): sum(inverse[h, s] * (d[i][j, s] + d[j][i, s] - d[s][i, j]) for s in axes) / 2
            for h, i, j in product(axes, repeat=3)
        }
        if kind != "scalar curvature":
            return list(c.values())
        return sum(
            inverse[i, l]
            * (
                c[j, l, i].diff(at[j])
                - c[j, j, i].diff(at[l])
                + sum(c[j, j, s] * c[s, l, i] - c[j, l, s] * c[s, j, i] for s in axes)
            )
            for i, j, l in product(axes, repeat=3)
        )

    return by_sympy(work, metric, POINT)


CTENSOR = {
    "Christoffel symbols": "create_list(mcs[i, j, h], h, 1, dim, i, 1, dim, j, 1, dim)",
    "scalar curvature": "ricci(false), scurvature()",
}
# giac has no package for tensors. Its Γ^h_pq is G[h][p][q].
GIAC_SYMBOLS = (
    "(W := normal(inv(g))), (D1 := makelist(p -> diff(g, X[p]), 0, n - 1)), "
    "(G := makelist(h -> makemat((p, q) -> normal(sum(makelist("
    "s -> W[h, s] * (D1[p][q, s] + D1[q][p, s] - D1[s][p, q]), 0, n - 1)) / 2), n, n), 0, n - 1))"
)
GIAC_RESULTS = {
    "Christoffel symbols": "flatten(G)",
    "scalar curvature": "normal(trace(W * makemat((p, q) -> normal(sum(makelist("
    "h -> diff(G[h][q, p], X[h]) - diff(G[h][h, p], X[q]) + sum(makelist("
    "s -> G[h][h, s] * G[s][q, p] - G[h][q, s] * G[s][h, p], 0, n - 1)), 0, n - 1))), n, n)))",
}


def tensors(group, name, metric, coordinates):
    n, rows = len(coordinates), metric.tolist()
    for kind, result in CTENSOR.items():
        ctensor = f"load(ctensor)$ ratfac: true$ dim: {n}$ ct_coords: {coordinates}$"
        ctensor += f"lg: matrix({MAXIMA.spell(rows)[1:-1]})$"
        given = f"n := {n}; X := {coordinates}; g := {GIAC.spell(rows)};"
        peers = {
            "SymPy": by_definition(kind, metric, coordinates),
            "EinsteinPy": by_einsteinpy(kind, metric, coordinates),
            "Maxima": MAXIMA.solver(f"(cmetric(), christof(false), {result})", [], POINT, ctensor),
            "giac": GIAC.solver(f"[{GIAC_SYMBOLS}, {GIAC_RESULTS[kind]}][3]", [], POINT, given),
        }
        label = LATER if (group, kind) == (FIRST, "Christoffel symbols") else group
        yield Task(
            kind,
            name,
            label,
            lambda kind=kind: by_differences(metric, coordinates)[kind],
            by_symign(kind, metric, coordinates),
            peers,
        )


def distance(group, family, first, second, digits, value):
    def ours(clock):
        answer = clock(
            lambda: si.evaluate(si.Geometry(si.families.lookup(family)).distance(first, second), digits)
        )
        return at_point(answer, {}, digits + 5)

    def truth():
        return gamma_distance(first, second) if value is None else at_point(value, {}, digits + 5)

    return Task("distance", f"{family}, {digits} digits", group, truth, ours, digits=digits)


def tasks():
    for group, densities in DENSITIES.items():
        yield from (fisher_metric(group, name, *row) for name, row in densities.items())
    for group, metrics in METRICS.items():
        for name, row in metrics.items():
            yield from tensors(group, name, *row)
    for group, tables in TABLES.items():
        for name, weights in tables.items():
            yield from volumes(group, name, weights)
    for group, rows in DISTANCES.items():
        yield from (distance(group, *row) for row in rows)
