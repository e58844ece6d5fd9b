"""Connections and curvature, against known values and against their definitions."""

import random
from itertools import product

import mpmath
import pytest
import sympy as sp
from sympy import Rational, exp, oo, sqrt

import symign as si
from symign import families
from symign.runtime.errors import InputError, UnsupportedError

delta = si.Parameter("delta", 0, 1)
a, b = si.Parameter("a", 0, oo), si.Parameter("b", 0, oo)
s, u = si.Parameter("s", 0, 1), si.Parameter("u", 0, 1)
x = sp.Symbol("x", real=True)
TRIPLES = list(product(range(2), repeat=3))


def test_the_normal_families():
    assert si.Geometry(families.normal).scalar_curvature() == -1
    assert si.Geometry(families.bivariate_normal).scalar_curvature() == Rational(-9, 2)
    assert sp.expand(si.Geometry(families.normal).scalar_curvature(delta) - (1 - 2 * delta) ** 2) == -1


@pytest.mark.parametrize("n", range(1, 11))
def test_the_simplex_is_a_sphere_of_radius_two(n):
    assert si.Geometry(families.categorical(n + 1)).scalar_curvature() == Rational(n * (n - 1), 4)


def test_the_unit_sphere():
    theta = si.Parameter("theta", 0, sp.pi)
    g = si.Geometry.from_metric(sp.diag(1, sp.sin(theta) ** 2), [theta, a])
    assert g.scalar_curvature() == 2
    assert g.riemann()[0, 1, 0, 1] == sp.sin(theta) ** 2 == -g.riemann()[0, 1, 1, 0]
    assert g.ricci().as_array().tomatrix() == g.metric
    assert not g.is_flat()
    assert si.Geometry.from_metric(sp.diag(1, a**2), [a, theta]).is_flat()


@pytest.mark.parametrize("name", ["normal", "gamma", "beta", "von_mises", "inverse_gaussian", "lognormal"])
def test_exponential_families_are_flat_at_both_ends_only(name):
    g = si.Geometry(getattr(families, name))
    assert [g.is_flat(order) for order in (0, 1, Rational(1, 2), delta)] == [True, True, False, False]


def test_flatness_in_three_dimensions():
    for model in families.dirichlet(3), families.categorical(4):
        assert si.Geometry(model).is_flat(0) and si.Geometry(model).is_flat(1)


def test_a_family_that_is_not_exponential_is_not_flat():
    assert not si.Geometry(families.cauchy).is_flat(0)


def test_the_cone_is_flat_for_every_delta():
    assert si.Geometry(si.Model.finite([a * s, a * (1 - s) * u, a * (1 - s) * (1 - u)], [a, s, u])).is_flat(
        delta
    )


def test_the_delta_coordinates_are_affine():
    model = si.Model.finite([(a / 3) ** 3, (b / 3) ** 3], [a, b])
    assert not si.Geometry(model).christoffel(Rational(1, 3)).components
    assert si.Geometry(model).christoffel(Rational(2, 3)).components


@pytest.mark.parametrize("seed", range(2))
def test_the_definitions_on_random_unnormalised_models(seed):
    rng = random.Random(seed)
    weights = [rng.randint(1, 3) + a ** rng.randint(0, 1) * b]
    weights += [a + rng.randint(1, 3), a * b]
    g, q, point = si.Geometry(si.Model.finite(weights, [a, b])), (a, b), {a: 2, b: Rational(1, 3)}
    third = Rational(1, 3)
    first, second, dual = g.christoffel(third, kind=1), g.christoffel(third), g.christoffel(1 - third, kind=1)
    for i, j, k in TRIPLES:
        embedded = sum((p**third / third).diff(q[i], q[j]) * p**-third * p.diff(q[k]) for p in weights)
        assert abs((first[i, j, k] - embedded).subs(point).n(30)) < 1e-20
        assert (g.metric[i, j].diff(q[k]) - first[k, i, j] - dual[k, j, i]).subs(point) == 0
        assert (sum(g.metric[k, m] * second[m, i, j] for m in (0, 1)) - first[i, j, k]).subs(point) == 0
    riemann, ricci = g.riemann(third).subs(point), g.ricci(third).subs(point)
    for h, i in product((0, 1), repeat=2):
        square = sum(second[h, 0, m] * second[m, 1, i] - second[h, 1, m] * second[m, 0, i] for m in (0, 1))
        assert riemann[h, i, 0, 1] == (second[h, 1, i].diff(a) - second[h, 0, i].diff(b) + square).subs(point)
        assert ricci[h, i] == sum(riemann[j, h, j, i] for j in (0, 1))
    trace = (g.metric.subs(point).inv() * ricci.as_array().tomatrix()).trace()
    assert g.scalar_curvature(third).subs(point) == trace


@pytest.mark.parametrize(
    ("density", "low"),
    [(x ** (a - 1) * exp(-b * x), 0), (exp(-abs(x - a) / b), -oo), (1 / (b**2 + (x - a) ** 2), -oo)],
)
def test_the_skewness_against_quadrature(density, low):
    point = {a: 2, b: Rational(3, 2)}
    skewness = si.evaluate(si.Geometry(si.Model(density, (x, low, oo), [a, b])).skewness.subs(point))
    scores = [density.diff(one) / density for one in (a, b)]
    for i, j, k in [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 1, 1)]:
        integrand = sp.lambdify(x, (density * scores[i] * scores[j] * scores[k]).subs(point), "mpmath")
        truth = mpmath.quad(integrand, [float(low), 2, mpmath.inf])
        assert float(skewness[i, j, k]) == pytest.approx(float(truth), abs=1e-9)


def test_the_skewness_of_a_sample_of_varying_mass():
    weights = [a, a * b + 1]
    sample = si.Geometry(si.Model.finite(weights, [a, b]).sample(3)).skewness
    joint = si.Geometry(
        si.Model.finite([p * q * r for p, q, r in product(weights, repeat=3)], [a, b])
    ).skewness
    assert all(sp.cancel(sample[index] - joint[index]) == 0 for index in TRIPLES)


def test_curvature_does_not_depend_on_the_coordinates():
    def curvature(shape, rate):
        density = rate**shape * x ** (shape - 1) * exp(-rate * x) / sp.gamma(shape)
        return si.Geometry(si.Model(density, (x, 0, oo), [a, b])).scalar_curvature(Rational(1, 3))

    changed = curvature(sqrt(a + b), a * b).subs({a: 1, b: 3})
    assert abs(si.evaluate(changed, 25) - si.evaluate(curvature(a, b).subs({a: 2, b: 3}), 25)) < 1e-20


def test_a_metric_in_open_integrals():
    hidden = sp.Integral(exp(-a * b * x) * (1 + x), (x, 0, oo))
    values = [
        si.Geometry.from_metric([[entry + a, 1], [1, entry + b]], [a, b])
        .scalar_curvature()
        .subs({a: 2, b: 3})
        for entry in (hidden, 1 / (a * b) + 1 / (a * b) ** 2)
    ]
    assert values[0].has(sp.Integral)
    assert abs(si.evaluate(values[0], 20) / values[1] - 1) < 1e-18


def test_a_density_with_no_closed_forms():
    """Its logarithm is affine in the parameters, so g and T are derivatives of the mass."""
    g = si.Geometry(si.Model(exp(a * x + b * sp.sin(x**2)), (x, 0, 1), [a, b]))
    curvature = g.scalar_curvature()
    assert curvature.has(sp.Integral)

    def moment(*powers):
        def integrand(t):
            return (
                mpmath.exp(t + 2 * mpmath.sin(t**2)) * t ** powers.count(0) * mpmath.sin(t**2) ** sum(powers)
            )

        return mpmath.quad(integrand, [0, 1])

    rows = [[moment(0, 0, *k), moment(0, 1, *k), moment(1, 1, *k)] for k in ((), (0,), (1,))]
    truth = -mpmath.det(rows) / (2 * (rows[0][0] * rows[0][2] - rows[0][1] ** 2) ** 2)
    assert float(si.evaluate(curvature.subs({a: 1, b: 2}))) == pytest.approx(float(truth), rel=1e-8)
    assert not g.is_flat()


@pytest.mark.parametrize("kind", [sp.besseli, sp.besselj, sp.besselk, sp.bessely])
def test_bessel_entries(kind):
    radius = kind(0, a) + kind(1, a) + kind(Rational(4, 3), a)
    curvature = si.Geometry.from_metric(sp.diag(1, radius**2), [a, b]).scalar_curvature()
    assert abs((curvature + 2 * radius.diff(a, 2) / radius).subs(a, Rational(3, 2)).n(20)) < 1e-15


def test_a_compact_bessel_curvature():
    assert sp.count_ops(si.Geometry(families.von_mises).scalar_curvature()) < 90


def test_removable_singularities_are_no_cases():
    ratio = (a - 1) / sp.log(a)
    cases = sp.Piecewise((ratio, a > 1), ((1 - a) / -sp.log(a), a < 1), (1, True))
    curvature = si.Geometry.from_metric(sp.diag(1, cases**2), [a, b]).scalar_curvature()
    assert abs((curvature + 2 * ratio.diff(a, 2) / ratio).subs(a, 3).n(20)) < 1e-15
    with pytest.raises(UnsupportedError, match="no derivative in a"):
        si.Geometry.from_metric(sp.diag(1, sp.Piecewise((a, a > 1), (1, True))), [a, b]).scalar_curvature()


def test_flatness_is_not_guessed():
    f = sp.Function("f", positive=True)
    with pytest.raises(UnsupportedError, match="not proved"):
        si.Geometry.from_metric(sp.diag(1, f(a) ** 2), [a, b]).is_flat()
    assert not si.Geometry.from_metric(sp.diag(1, (a + a**3 / 10**40) ** 2), [a, b]).is_flat()


def test_tensors_index_and_display():
    g = si.Geometry(families.normal)
    (mu, sigma), t = g.coordinates, g.christoffel()
    assert t[mu, sigma, mu] == t[0, 0, 1] == sp.Array(t)[0, 1, 0] == -1 / sigma
    assert repr(t.subs(sigma, 2)).splitlines()[0] == "Gamma[mu, mu, sigma] = -1/2"
    line = r"\Gamma^{\sigma}{}_{\mu\,\mu} &= \frac{1}{2 \sigma}"
    assert all(line in text for text in (si.latex(t), t._repr_latex_(), si.latex(t, document=True)))
    assert repr(g.riemann(0)) == "For delta = 0:\nR = 0"


def test_bad_input():
    g = si.Geometry(families.normal)
    for call, cause in [
        (lambda: g.skewness[0, 0], "3 indices"),
        (lambda: g.skewness[0, 0, 2], "position from 0 to 1"),
        (lambda: g.christoffel(kind=3), "kind 1 or 2"),
        (lambda: g.riemann(g.coordinates[0]), "must not vary"),
        (lambda: g.ricci(oo), "finite real"),
        (lambda: si.Geometry.from_metric(sp.eye(2), [a, b]).riemann(0), "needs a density"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
    with pytest.raises(UnsupportedError, match="no derivative in a"):
        si.Geometry.from_metric(sp.diag(1, sp.Max(a, 1)), [a, b]).scalar_curvature()


@pytest.mark.parametrize("point", [1, 2])
def test_curvature_is_continuous_at_a_removable_singularity(point):
    geometry = si.Geometry(si.families.kumaraswamy)
    curvature, b = geometry.scalar_curvature(), geometry.coordinates[1]
    at, beside = (si.evaluate(curvature.subs(b, point + gap)) for gap in (0, sp.Rational(1, 10**12)))
    assert abs(at - beside) < 1e-11


def test_a_throat_is_not_flat():
    along, around = si.Parameter("along"), si.Parameter("around")
    with pytest.raises(si.SymignError, match="narrow the ranges"):
        si.Geometry.from_metric(sp.diag(1, (1 + abs(along)) ** 2), [along, around]).is_flat()
