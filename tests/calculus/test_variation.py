import pytest
from sympy import Abs, Piecewise, Rational, cos, exp, log, oo, sqrt

import symign as si
from symign import KL, Equal, LessEqual, Mass, Mean


def same(a, b):
    return si.simplify(a - b) == 0


def functionals(s):
    return [
        s.A,
        log(Mean(exp(s.loss), s.eta)) * Mass(s.eta**s.nu * Mean(s.f, s.t)) ** s.beta,
        KL(s.t, s.M.integral(s.p * s.eta)),
        si.Entropy(s.eta * s.t / Mass(s.eta)) + Mean(s.loss * Mean(s.loss * s.I, s.eta), s.eta) ** 2,
    ]


@pytest.mark.parametrize("which", range(4))
def test_a_variation_is_the_response_to_a_change_in_one_cell(s, world, which):
    functional = functionals(s)[which]
    for unknown in sorted({s.eta, s.t, s.p, s.loss} & functional.free_symbols, key=str):
        finite, step = world(which), 1e-25
        before, slope = finite.value(functional), finite.value(si.variation(functional, unknown))
        finite.table(unknown)[(0,) * len(unknown.spaces)] += step
        response = (finite.value(functional) - before) / step / finite.size(dict.fromkeys(unknown.spaces, 0))
        assert finite.agree(slope, response, digits=18)


def test_the_most_ignorant_prior_prints_as_the_paper_has_it(s):
    best = si.minimize(s.A, s.eta)
    assert best.solution == (1 + s.beta * s.nu * s.I) ** (-1 / s.nu) * s.pi
    assert best.is_minimum is True and best.conditions == ("the integrals are finite",)


def test_a_closed_order_gets_its_end_case(s):
    nu = si.Parameter("nu", 0, 1, closed=True)
    action = si.action(s.p, s.t, s.eta, s.pi, beta=s.beta, delta=s.delta, nu=nu)
    assert si.minimize(action, s.eta).solution.subs(nu, 0) == exp(-s.beta * s.I) * s.pi
    assert same(si.variation(action, s.eta).subs(nu, 0), s.beta * s.I + log(s.eta / s.pi))


def test_the_best_truth_is_a_minimum(s):
    assert si.minimize(s.A, s.t).is_minimum is True


def test_coupled_conditions_come_back_as_equations(s):
    best = si.minimize(s.A, [s.eta, s.t])
    assert best.solution is None and best.is_minimum is None
    assert [equation.lhs for equation in best.equations] == [s.eta, s.t]
    assert same(best.equations[1].rhs ** s.delta, Mean(s.p**s.delta, s.eta) / Mass(s.eta))


def test_a_multiplier_that_cannot_be_eliminated_keeps_its_equation(s):
    best = si.minimize(s.A, s.eta, subject_to=[Equal(Mass(s.eta), 1)])
    (multiplier,) = best.multipliers
    assert same(best.solution, (1 + s.nu * multiplier + s.beta * s.nu * s.I) ** (-1 / s.nu) * s.pi)
    assert same(best.equations[1].lhs, Mass(best.solution)) and best.equations[1].rhs == 1


def test_a_conditional_density_is_normalised_at_each_point(s):
    channel = s.X.density("r", given=s.M, mass=1)
    best = si.minimize(Mean(KL(channel, s.t) + s.loss * Mean(s.f, channel), s.pi), channel)
    assert same(best.solution, s.t * exp(-s.loss * s.f) / Mean(exp(-s.loss * s.f), s.t))


def test_a_function_with_an_integral_of_itself_in_its_condition(s):
    g = s.M.function("g")
    best = si.minimize(Mean((g - s.loss) ** 2, s.pi) + s.beta * Mean(g, s.pi) ** 2, g)
    assert same(best.solution, s.loss - s.beta * Mean(s.loss, s.pi) / (1 + s.beta * Mass(s.pi)))
    assert best.is_minimum


def test_parameters_as_unknowns(s):
    m, sigma, u, v = si.Parameter("m"), si.Parameter("sigma", 0, oo), si.Parameter("u"), si.Parameter("v")
    assert same(si.minimize(Mean((s.f - m) ** 2, s.t), m).solution, Mean(s.f, s.t) / Mass(s.t))
    assert same(si.minimize(log(sigma) + s.beta / (2 * sigma**2), sigma).solution, sqrt(s.beta))
    nearest = si.minimize(u**2 + 2 * v**2, [u, v], subject_to=[Equal(u + v, 1)])
    assert nearest.solution == {u: Rational(2, 3), v: Rational(1, 3)} and nearest.value == Rational(2, 3)


def test_the_second_variation_does_not_call_everything_a_minimum(s):
    u, v = si.Parameter("u"), si.Parameter("v")
    assert si.minimize(si.Entropy(s.eta), s.eta).is_minimum is False
    assert si.minimize(u**2 - v**2, [u, v]).is_minimum is False
    assert si.minimize(u**3, u).is_minimum is None
    assert si.minimize(KL(s.eta, s.pi) - s.beta * Mean(s.loss, s.eta) ** 2, s.eta).is_minimum is None


def test_a_pole_or_a_jump_parts_two_valleys():
    u = si.Parameter("u")
    # Each is convex wherever it is smooth, and has two stationary points of different heights.
    for broken in (
        u**2 + u - log(u**2),
        u**2 + u + 1 / u**2,
        Piecewise((u**2 + u, u < 0), (u**2 - 4 * u, True)),
    ):
        assert "global" not in si.minimize(broken, u).kind
    assert "global" in si.minimize(u**2 - log(1 - u), u).kind


def test_a_condition_that_cannot_be_solved_is_returned(s):
    best = si.minimize(s.M.integral(s.eta**2 + cos(s.eta * s.loss)), s.eta)
    assert best.solution is None and best.equations[0].rhs == 0 and best.equations[0].lhs.has(s.eta)


@pytest.mark.parametrize("masses", [[-1], [1, 2]])
def test_impossible_masses_are_refused(s, masses):
    with pytest.raises(si.SymignError, match="one positive mass"):
        si.minimize(KL(s.eta, s.pi), s.eta, subject_to=[Equal(Mass(s.eta), mass) for mass in masses])


@pytest.mark.parametrize("target", [-4, -1, 2, 5, 9])
def test_a_bound_binds_only_where_the_free_minimum_breaks_it(target):
    u = si.Parameter("u")
    best = si.minimize((u - target) ** 2, u, subject_to=[LessEqual(-1, u), LessEqual(u, 5)])
    assert best.solution == min(max(target, -1), 5) and best.is_minimum and best.conditions == ()


def test_a_bound_that_may_not_bind_is_a_condition(s):
    u = si.Parameter("u")
    best = si.minimize((u - s.beta) ** 2, u, subject_to=LessEqual(u, 5))
    assert (best.solution, best.conditions) == (5, ("beta > 5",))
    assert si.minimize(-(u**2), u, subject_to=[LessEqual(-1, u), LessEqual(u, 5)]).is_minimum is not False


def test_the_worst_density_in_a_ball_is_a_tilt(s):
    ball = [Equal(Mass(s.eta), 1), LessEqual(KL(s.eta, s.pi), s.beta)]
    best = si.minimize(Mean(s.loss, s.eta), s.eta, subject_to=ball)
    _, heat = best.multipliers
    assert same(best.solution, s.pi * exp(-s.loss / heat) / Mean(exp(-s.loss / heat), s.pi))
    assert best.is_minimum and "lambda_2 > 0" in best.conditions


def test_bounds_that_are_not_solved_are_refused(s):
    u = si.Parameter("u")
    with pytest.raises(si.SymignError, match="keeps the bounds"):
        si.minimize(u**2, u, subject_to=[LessEqual(u, -2), LessEqual(1, u)])
    with pytest.raises(si.SymignError, match="only a part of M"):
        si.minimize(KL(s.eta, s.pi), s.eta, subject_to=LessEqual(s.eta, 1))


def test_the_centroid_of_the_symmetrised_divergence_is_stationary(s):
    r = s.X.density("r")
    functional = KL(s.q, r) + KL(r, s.t)
    centre = si.minimize(functional, r).solution
    slope = (1 - s.q / centre + log(centre / s.t)).subs({s.q: 2, s.t: 7})
    assert abs(slope.evalf(30)) < 1e-25


def test_the_best_discriminator_is_a_global_minimum(s):
    best = si.minimize(Mean(log(1 + exp(-s.f)), s.q) + Mean(log(1 + exp(s.f)), s.t), s.f)
    assert best.solution == log(s.q / s.t) and "global" in best.kind


def test_conditions_are_plain_and_not_repeated(s):
    best = si.minimize(Mean(s.loss, s.eta) + si.ChiSquared(s.eta, s.pi) / s.beta, s.eta)
    assert best.conditions == ("the integrals are finite", "ell*beta < 2")


def test_a_renyi_penalty_is_varied_in_its_own_terms(s, world):
    slope = si.variation(si.Renyi(s.delta, s.q, s.t), s.t)
    assert not slope.has(si.Deviation)
    assert world(1).agree(
        slope, -((s.q / s.t) ** s.delta) / s.X.integral(s.q**s.delta * s.t ** (1 - s.delta))
    )


def test_a_declared_mass_stays_as_an_equation(s):
    r = s.X.density("r", mass=1)
    assert si.minimize(Mean(s.f, r) + si.Renyi(s.delta, r, s.t), r).equations[1] == Equal(Mass(r), 1)


def test_a_limit_that_hangs_on_how_a_multiplier_moves_is_refused(s):
    r, order = s.X.density("r", mass=1), si.Parameter("q", 1, oo)
    energy = Mean(s.f, r) + (s.X.integral(r**order) - 1) / (order - 1)
    with pytest.raises(si.SymignError, match="limit of the functional"):
        si.limit(si.minimize(energy, r).solution, order, 1)
    gibbs = si.minimize(si.limit(energy, order, 1), r).solution
    assert same(gibbs, exp(-s.f) / s.X.integral(exp(-s.f)))


def test_a_symbol_is_not_taken_for_a_point_of_the_space(s):
    r, x = s.X.density("r", mass=1), si.Parameter("x")
    with pytest.raises(si.SymignError, match="plain symbol is a constant"):
        si.minimize(-si.Entropy(r), r, subject_to=Equal(Mean(x**2, r), 1))


def test_an_abstract_limit_is_taken_from_both_sides(s):
    h = si.Parameter("h")
    kinked = Mean(Abs(h) * s.q, s.t) / h
    assert si.limit(kinked, h, 0, "+") == -si.limit(kinked, h, 0, "-") != 0
    with pytest.raises(si.SymignError, match="from below"):
        si.limit(kinked, h, 0)


def test_a_jump_under_an_integral_is_refused_but_a_kink_is_not(s):
    m = si.Parameter("m")
    with pytest.raises(si.SymignError, match="jump"):
        si.variation(Mean(Piecewise((1, s.f > m), (0, True)), s.t), m)
    huber = Piecewise(
        ((s.f - m) ** 2 / 2, Abs(s.f - m) < s.beta), (s.beta * (Abs(s.f - m) - s.beta / 2), True)
    )
    slope = si.variation(Mean(huber, s.t), s.f).subs({s.t: 1, s.beta: 1, m: 0})
    assert [slope.subs(s.f, value) for value in (-3, Rational(1, 2), 3)] == [-1, Rational(1, 2), 1]


def test_limits_pass_through_abstract_integrals(s):
    assert si.limit(s.I, s.delta, 0) == si.Deviation(0, s.p, s.t)
    assert si.limit(s.I, s.delta, 1) == KL(s.p, s.t)
    assert same(si.limit(si.Renyi(s.delta, s.q, s.t), s.delta, 1), Mean(log(s.q / s.t), s.q) / Mass(s.q))


@pytest.mark.parametrize("corner", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_the_corners_of_the_least_action(s, world, corner):
    least = si.minimize(s.A, s.eta).value
    at_corner = si.limit(si.limit(least, s.delta, corner[0]), s.nu, corner[1])
    near = [abs(end - Rational(1, 10**15)) for end in corner]
    assert world(3).agree(at_corner, least.subs({s.delta: near[0], s.nu: near[1]}), digits=12)


def test_an_integer_is_not_minimised_as_a_real():
    n = si.Parameter("n", 0, oo, integer=True)
    with pytest.raises(si.SymignError, match="integer"):
        si.minimize((n - Rational(5, 2)) ** 2, n)


def test_a_mass_of_unknown_sign_is_a_condition(s):
    mass = si.Parameter("m")
    assert "m > 0" in si.minimize(KL(s.q, s.t), s.q, subject_to=Equal(Mass(s.q), mass)).conditions


def test_an_infinite_stretch_is_not_stationary(s):
    uniform = si.families.uniform
    slope = si.variation(KL(uniform(0, 1), uniform(0, s.beta)), s.beta)
    assert slope.subs(s.beta, 2) == Rational(1, 2) and slope.subs(s.beta, Rational(1, 2)) != 0


def test_a_point_outside_the_ranges_is_no_solution(s):
    low, high = si.families.uniform.parameters
    for problem in [
        (s.beta**2, s.beta, LessEqual(s.beta, -1)),
        (s.nu**2, s.nu, Equal(s.nu, 2)),
        ((low - 2) ** 2 + (high - 1) ** 2, [low, high]),
    ]:
        with pytest.raises(si.SymignError, match="no stationary point"):
            si.minimize(*problem)
    assert si.minimize((low - 2) ** 2 + high, low).conditions == ("2 < high",)


def test_two_bounds_do_not_bind_by_coincidence():
    u, a, b = si.Parameter("u"), si.Parameter("a"), si.Parameter("b")
    best = si.minimize(u**2, u, subject_to=[LessEqual(u, a), LessEqual(u, b)])
    other = ({a, b} - {best.solution}).pop()
    assert si.specialize(best, {best.solution: -2, other: -1}).solution == -2
    with pytest.raises(si.SymignError, match="needs"):
        si.specialize(best, {best.solution: -1, other: -2})


def test_sympys_diff_does_not_pass_a_jump(s):
    m = si.Parameter("m")
    assert si.simplify(Mean(Piecewise((1, s.f > m), (0, True)), s.t).diff(m)) != 0
    slope = si.simplify(Mean(Piecewise((s.f - m, s.f > m), (0, True)), s.t).diff(m))
    assert si.specialize(slope, {s.f: [0, 2], s.t: [1, 3], m: 1}) == -3
