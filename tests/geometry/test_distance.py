import pickle
import random

import mpmath
import pytest
import sympy as sp
from sympy import Matrix, Rational, diag, exp, log, oo, pi, sqrt

import symign as si
from symign.geometry.curves import geodesic_equations
from symign.geometry.distances.distance import distance
from symign.geometry.distances.inert import GeodesicDistance
from symign.geometry.distances.patches import Patch
from symign.runtime.errors import InputError, PrecisionError, UnsupportedError

x, y, z = (si.Parameter(name) for name in "xyz")
r, s = (si.Parameter(name, 0, oo) for name in "rs")
p, q = (si.Parameter(name, 0, 1) for name in "pq")
NORMAL = diag(1 / s**2, 2 / s**2)
GAMMA = Matrix([[sp.polygamma(1, r), -1 / s], [-1 / s, r / s**2]])


def agree(first, second, digits=18):
    first, second = (si.evaluate(one, digits + 2) for one in (first, second))
    return abs(first - second) < abs(second) / 10**digits


def is_closed(formula):
    return not formula.has(GeodesicDistance, sp.Integral)


def inner_points(coordinates, seed):
    generator = random.Random(seed)
    for _ in range(2):
        point = {}
        for one in coordinates:
            low, high = (end.subs(point) for end in one.range[:2])
            low = low if low.is_finite else min(high, 1) - 2
            high = high if high.is_finite else low + 3
            point[one] = low + (high - low) * Rational(generator.randint(20, 80), 100)
        yield tuple(point.values())


def pulled_back(metric, old, formulas, new):
    jacobian = Matrix(formulas).jacobian(new)
    return jacobian.T * metric.subs(dict(zip(old, formulas, strict=True)), simultaneous=True) * jacobian


def images(formulas, coordinates, points):
    return [Matrix(formulas).subs(dict(zip(coordinates, one, strict=True))).T.tolist()[0] for one in points]


@pytest.mark.parametrize(
    ("metric", "t"),
    [
        (1 / (p * (1 - p)), p),
        (3 / (p**2 * (1 - p)), p),
        (2 / (p * (1 - p) ** 2), p),
        (1 / (1 - p**2), p),
        (4 / (1 - p**2) ** 2, p),
        ((1 + p**2) / (1 - p**2) ** 2, p),
        (exp(x) / (1 + exp(x)) ** 2, x),
        (exp(x), x),
        (1 / (3 + x**2), x),
        (1 / (1 + x**2) ** 2, x),
        (1 + 4 * x**2, x),
        (1 / (r * (2 + r)), r),
        (2 / (r**2 * (2 + r)), r),
        (1 + 1 / r, r),
        (1 / r + 1 / (2 * r**2), r),
        (1 / (1 + r) ** 3, r),
    ],
)
def test_one_parameter_agrees_with_quadrature(metric, t):
    found = distance([[metric]], [t], Rational(4, 5), Rational(1, 5))
    assert is_closed(found)
    assert float(found) == pytest.approx(
        float(mpmath.quad(sp.lambdify(t, sqrt(metric), "mpmath"), [0.2, 0.8]))
    )


def test_a_length_without_closed_form_is_positive_in_both_directions():
    found = distance([[sp.polygamma(1, r)]], [r], r, s)
    truth = float(mpmath.quad(lambda t: mpmath.sqrt(mpmath.psi(1, t)), [1, 3]))
    for point in ({r: 1, s: 3}, {r: 3, s: 1}):
        assert float(si.evaluate(found.subs(point))) == pytest.approx(truth)


@pytest.mark.parametrize(
    ("formulas", "coordinates"),
    [
        ([x, sqrt(r)], [x, r]),
        ([x, 1 / sqrt(r)], [r, x]),
        ([x, exp(y)], [x, y]),
        ([log(s), 1 / r], [r, s]),
        ([x / (2 * r), 1 / sqrt(2 * r)], [x, r]),
        ([x * r, r], [x, r]),
        ([log(s) - r / 2, sqrt(r)], [s, r]),
        ([x, sqrt((m := si.Parameter("m", x**2, oo)) - x**2)], [x, m]),
    ],
)
def test_the_normal_family_in_other_coordinates(formulas, coordinates):
    points = list(inner_points(coordinates, 1))
    found = distance(pulled_back(NORMAL, [x, s], formulas, coordinates), coordinates, *points)
    (m1, s1), (m2, s2) = images(formulas, coordinates, points)
    assert is_closed(found)
    assert agree(found, sqrt(2) * sp.acosh(1 + ((m1 - m2) ** 2 / 2 + (s1 - s2) ** 2) / (2 * s1 * s2)))


@pytest.mark.parametrize(
    ("weights", "coordinates"),
    [
        ([p, (w := si.Parameter("w", 0, 1 - p)), 1 - p - w], [p, w]),
        ([p, (1 - p) * q, (1 - p) * (1 - q)], [q, p]),
        ([exp(x), exp(y), 1], [x, y]),
        ([exp(x), exp(y), exp(z), 1], [x, y, z]),
        ([r, s**2, 1], [r, s]),
    ],
)
def test_the_simplex_in_other_coordinates(weights, coordinates):
    shares = [sp.factor(weight / sum(weights)) for weight in weights]
    metric = 5 * sum(
        (Matrix([one]).jacobian(coordinates).T * Matrix([one]).jacobian(coordinates) / one for one in shares),
        sp.zeros(len(coordinates)),
    )
    points = list(inner_points(coordinates, 2))
    found = distance(metric.applyfunc(si.simplify), coordinates, *points)
    overlap = sum(sqrt(u * v) for u, v in zip(*images(shares, coordinates, points), strict=True))
    assert is_closed(found)
    assert agree(found, 2 * sqrt(5) * sp.acos(overlap))


@pytest.mark.parametrize(
    ("metric", "coordinates"),
    [
        (si.Geometry(si.families.weibull).metric, si.families.weibull.parameters),
        (si.Geometry(si.families.gumbel).metric, si.families.gumbel.parameters),
        (si.Geometry(si.families.inverse_gaussian).metric, si.families.inverse_gaussian.parameters),
        (diag(1 / r, r / (p * (1 - p))), (r, p)),
        (diag(1 / s**2, 3 / s**2, 4 / s**2), (x, y, s)),
        (diag(NORMAL, 1 / r), (x, s, r)),
        (Matrix([[2, 1], [1, 3]]), (x, y)),
        (Matrix([[1, 2 * y], [2 * y, 1 + 4 * y**2]]), (x, y)),
    ],
)
def test_closed_forms_agree_with_the_solved_geodesic(metric, coordinates):
    a, b = inner_points(coordinates, 3)
    found = distance(metric, coordinates, a, b)
    assert is_closed(found)
    assert agree(GeodesicDistance.between(Patch(sp.ImmutableMatrix(metric), coordinates, a, b)), found)


def test_a_ceiling_on_the_half_plane_is_respected():
    metric = diag(1 / p**2, 1 / p**2)
    near, far = (distance(metric, [x, p], [0, Rational(1, 2)], [end, Rational(1, 2)]) for end in (0.5, 4))
    assert agree(near, sp.acosh(Rational(3, 2)))
    with pytest.raises(PrecisionError):
        si.evaluate(far, 10)


def test_gamma_is_a_metric_space_in_any_coordinates():
    a, b, c = [2, 3], [5, 1], [1, 1]
    ab, bc, ac = (distance(GAMMA, [r, s], *pair) for pair in ((a, b), (b, c), (a, c)))
    assert si.evaluate(ab, 8) < si.evaluate(ac, 8) + si.evaluate(bc, 8)
    by_mean = pulled_back(GAMMA, [r, s], [r, r / s], [r, s])
    assert agree(ab, distance(by_mean, [r, s], [5, 5], [2, Rational(2, 3)]), 25)
    # At a fixed mean, the curve is a geodesic by symmetry.
    along = sp.Integral(sqrt(sp.polygamma(1, r) - 1 / r), (r, 1, 4))
    assert agree(distance(GAMMA, [r, s], [1, 1], [4, 4]), along)


@pytest.mark.parametrize(
    "factor",
    [
        1 - Rational(99, 100) * exp(-4 * (y - 3) ** 2),
        1 - Rational(999, 1000) * exp(-(10**6) * (y - 1) ** 2),
        1 - Rational(99, 100) * exp(-(10**4) * (y - 1 - x / 100) ** 2),
        1 - Rational(99, 100) / (1 + 10**8 * (y + 2) ** 2),
        1 - Rational(99, 100) / (1 + (y - 2) ** 2) ** 40,
        1 - (sp.tanh(10**5 * (y - 1)) - sp.tanh(10**5 * (y - 1) - 10)) * Rational(49, 100),
    ],
)
def test_a_geodesic_beside_a_shortcut_is_not_taken_for_the_distance(factor):
    # The straight line has length 10. Going by the valley, however narrow, takes less than 7.
    with pytest.raises(UnsupportedError, match=r"length (10\.0|9\.9).*may be shorter"):
        si.evaluate(distance(sp.eye(2) * factor**2, [x, y], [0, 0], [10, 0]), 4)


def test_a_short_geodesic_in_positive_curvature_is_the_distance():
    sphere = sp.eye(2) * 4 / (1 + x**2 + y**2) ** 2
    assert agree(distance(sphere, [x, y], [0, 0], [0.15, 0.2]), 2 * sp.atan(Rational(1, 4)))


def test_three_dimensions_need_curvature_that_is_nowhere_positive():
    # The diagonal is a geodesic by symmetry.
    along = sp.Integral(sqrt(3 * sp.polygamma(1, r) - 9 * sp.polygamma(1, 3 * r)), (r, 1, 2))
    assert agree(si.Geometry(si.families.dirichlet(3)).distance([1, 1, 1], [2, 2, 2]), along, 8)
    with pytest.raises(UnsupportedError, match="positive curvature"):
        si.evaluate(distance(sp.eye(3) / (1 + x**2 + y**2 + z**2) ** 2, [x, y, z], [0, 0, 0], [1, 0, 0]), 4)


def test_the_inert_distance_takes_values_and_prints():
    node = distance(q * GAMMA, [r, s], [r, s], [1, 2])
    assert node.free_symbols == {q, r, s}
    assert pickle.loads(pickle.dumps(node)) == node
    assert r"d_{\mathrm{FR}}" in si.latex(node)
    assert node.subs({r: 1, s: 2}) == 0
    assert agree(node.subs({r: 2, s: 1, q: Rational(1, 4)}), distance(GAMMA, [r, s], [2, 1], [1, 2]) / 2, 10)
    with pytest.raises(InputError, match="must lie in"):
        node.subs(r, -1)


def test_bad_points_are_refused():
    with pytest.raises(InputError, match="must lie in"):
        distance(NORMAL, [x, s], [0, -1], [0, 1])
    with pytest.raises(InputError, match="a value for each"):
        distance(NORMAL, [x, s], [0], [0, 1])


def test_an_angle_goes_the_shorter_way_round():
    assert distance([[4]], [x], -3, 3, exp(sp.cos(y - x))) == 2 * (2 * pi - 6)
    with pytest.raises(UnsupportedError, match="same member"):
        distance([[4]], [x], -1, 1, y * sp.sin(x) ** 2 + (1 - y) * sp.cos(x) ** 2)


def test_a_semicircle_solves_the_equations_of_the_half_plane():
    christoffel = sp.Array([[[0, -1 / s], [-1 / s, 0]], [[1 / s, 0], [0, -1 / s]]])
    equations = geodesic_equations(christoffel, [x, s])
    (time,) = equations[0].free_symbols
    path = {
        sp.Function("x", real=True)(time): sp.tanh(time),
        sp.Function("s", real=True)(time): 1 / sp.cosh(time),
    }
    assert time.name == "s'"
    assert [sp.simplify(one.lhs.subs(path).doit()) for one in equations] == [0, 0]


def test_claims_about_an_inert_distance_are_decided():
    node = distance(GAMMA, [r, s], [1, 1], [2, 2])  # ∫ √(ψ'(r) − 1/r) dr from 1 to 2
    assert si.verify(si.Less(node, Rational(1, 2)), timeout=60).status == "refuted"
    assert si.verify(si.Less(node, 1), timeout=60).status in ("confirmed", "proved")


def test_no_closed_form_steps_over_a_pole():
    with pytest.raises(si.SymignError):
        si.evaluate(distance(sp.eye(2) / y**2, [x, y], [0, -1], [0, 2]), 4)


def test_points_on_a_removable_singularity():
    geometry = si.Geometry(si.families.kumaraswamy)
    on, beside = (geometry.distance([1, b], [3, b]) for b in (2, 2.000001))
    assert agree(on, beside, 5)
