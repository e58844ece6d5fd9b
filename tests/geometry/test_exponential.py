import pytest
from sympy import Matrix, Piecewise, Rational, Symbol, exp, hessian, log, oo, pi, sqrt

import symign as si
from symign.geometry.exponential import exponential_family
from symign.models.points import sample_points

F = si.families
x, t, a = Symbol("x", real=True), si.Parameter("t", 0, 1), si.Parameter("a", 0, oo)
FULL = ["normal", "gamma", "beta", "poisson", "inverse_gaussian", "von_mises", "bernoulli", "log_normal"]


def vanishes(expression, point):
    return abs(expression.subs(point).evalf(30)) < 1e-20


@pytest.mark.parametrize("model", [*map(F.lookup, FULL), F.categorical(3), F.normal.sample(2)])
def test_the_form_gives_back_the_density_and_the_metric(model):
    family = exponential_family(model)
    exponent = sum(one * other for one, other in zip(family.natural, family.statistics, strict=True))
    point = sample_points(Matrix(model.parameters), 1)[0]
    point |= dict.fromkeys(model.variables, 1 if model.discrete else Rational(1, 3))
    assert not family.is_curved
    assert vanishes(family.carrier * exp(exponent - family.potential) - model.density, point)
    natural, mean = (Matrix(one).jacobian(model.parameters) for one in (family.natural, family.mean))
    assert all(vanishes(entry, point) for entry in natural.T * mean - si.Geometry(model).metric)


@pytest.mark.parametrize("model", [F.normal, F.categorical(3), F.geometric])
def test_the_potentials_have_inverse_hessians(model):
    family = exponential_family(model)
    first, second = family.in_natural, family.in_mean
    both = hessian(first.potential, first.coordinates) * hessian(second.potential, second.coordinates)
    both = both.subs(zip(first.coordinates + second.coordinates, family.natural + family.mean, strict=True))
    point = sample_points(Matrix(model.parameters), 1)[0]
    assert all(vanishes(entry, point) for entry in both - both.eye(both.rows))


def test_curved_families():
    family = exponential_family(F.normal.reparametrize({"mu": a, "sigma": a}, [a]))
    assert family.is_curved and family.mean == (a, 2 * a**2)
    with pytest.raises(si.SymignError, match="curved"):
        _ = family.in_natural
    assert exponential_family(si.Model.finite([t, t * (1 - t), (1 - t) ** 2], [t])).is_curved


def test_dependent_coefficients_share_a_statistic():
    pairs = exponential_family(si.Model.finite([(1 - t) ** 2, 2 * t * (1 - t), t**2], [t]))
    assert not pairs.is_curved and pairs.mean == (2 * t,)
    known_mean = exponential_family(si.Model(sqrt(a / pi) * exp(-a * (x - 1) ** 2), (x, -oo, oo), [a]))
    assert len(known_mean.statistics) == 1
    assert exponential_family(F.poisson).natural == (log(F.poisson.parameters[0]),)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (F.cauchy, "does not split"),
        (F.pareto, "support moves"),
        (si.Model(exp(-a * x), (x, 0, oo), [a]), "mass"),
        (si.Model(a * t * exp(-a * t * x), (x, 0, oo), [a, t]), "fix the parameters"),
    ],
)
def test_refusals(model, cause):
    with pytest.raises(si.SymignError, match=cause):
        exponential_family(model)


def test_densities_by_cases():
    steps = exponential_family(si.Model(Piecewise((t, x < 1), (1 - t, True)), (x, 0, 2), [t]))
    assert steps.mean == (t,) and steps.statistics[0].subs(x, 0.5) == 1
    assert len(exponential_family(F.bernoulli.sample(3)).statistics) == 1
